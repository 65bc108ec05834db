find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# The kernels for both shipped curves, compiled once for the command, the examples and the tests.
if(grothkit_with_cuda)
  add_library(grothkit_kernels STATIC kernels/bls12_381.cu kernels/bn254.cu)
  target_link_libraries(grothkit_kernels PUBLIC grothkit::cuda PRIVATE grothkit_warnings)
else()
  add_library(grothkit_kernels INTERFACE)
endif()

add_executable(grothkit_cli cli/main.cpp cli/bench/process_costs.cpp)
grothkit_source_group(grothkit_cli commands cli/inspect.cpp cli/prove.cpp cli/run.cpp cli/setup.cpp)
grothkit_source_group(grothkit_cli bench cli/bench/compare.cpp cli/bench/harness.cpp cli/bench/machine.cpp cli/bench/primitives.cpp
                      cli/bench/prove.cpp cli/bench/synthesis.cpp)
if(grothkit_with_cuda)
  target_sources(grothkit_cli PRIVATE cli/bench/field_chain.cu)
endif()
set_target_properties(grothkit_cli PROPERTIES OUTPUT_NAME grothkit)
target_compile_definitions(grothkit_cli PRIVATE GROTHKIT_CLI_CUDA=$<BOOL:${grothkit_with_cuda}>)
target_link_libraries(grothkit_cli PRIVATE grothkit::io grothkit_kernels grothkit_warnings CLI11::CLI11)

add_executable(prove_circom prove_circom.cpp)
target_link_libraries(prove_circom PRIVATE grothkit::io grothkit_warnings)

function(add_example name)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE GROTHKIT_EXAMPLE_CUDA=$<BOOL:${grothkit_with_cuda}>)
  target_link_libraries(${name} PRIVATE grothkit::grothkit grothkit_kernels grothkit_warnings)
endfunction()

foreach(name first_circuit sha256_preimage msm_and_ntt kzg pipeline)
  add_example(${name} ${name}.cpp)
endforeach()
add_example(porep porep/main.cpp)
add_example(custom_curve custom_curve/main.cpp)
if(grothkit_with_cuda)
  target_sources(custom_curve PRIVATE custom_curve/kernels.cu)
endif()
