# What the tests spend their time in is in the compiled targets, so their own code needs little optimisation.
string(REPLACE -O2 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(CMAKE_CUDA_ARCHITECTURES STREQUAL GROTHKIT_EVERY_CARD)
  set(CMAKE_CUDA_ARCHITECTURES 75) # with no card to run on, the tests' own kernels need only one
endif()

add_library(grothkit_test_main STATIC support/main.cpp)
target_include_directories(grothkit_test_main PUBLIC .)
target_compile_definitions(grothkit_test_main PUBLIC GROTHKIT_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_link_libraries(grothkit_test_main PUBLIC grothkit::io grothkit::pipeline grothkit_warnings Catch2::Catch2)

# The test files of a folder compile as one unit, but for those that are large enough to be one alone.
file(GLOB cases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER cases EXCLUDE REGEX "^(pipeline/|fuzz/|cluster/ranks|cuda/two_devices)") # programs of their own, below
if(NOT grothkit_with_cuda)
  list(FILTER cases EXCLUDE REGEX "^(cuda/backend|field/device)")
endif()
add_executable(grothkit_tests)
foreach(case IN LISTS cases)
  string(REGEX MATCH "^[a-z0-9_]+" unit ${case})
  if(case MATCHES "^(msm/(layout|other_curves)|curve/(custom_curve|other_families)|groth16/(memory_plan|prover))")
    string(MAKE_C_IDENTIFIER ${CMAKE_MATCH_1} unit)
  endif()
  grothkit_source_group(grothkit_tests ${unit} ${case})
endforeach()
if(grothkit_with_cuda)
  target_sources(grothkit_tests PRIVATE field/device_cases.cu msm/other_curves.cu msm/twelve_limbs.cu msm/wide_curves.cu
                                        support/faults.cpp)
  target_link_options(grothkit_tests PRIVATE LINKER:--wrap=cudaMallocFromPoolAsync,--wrap=cudaHostRegister,--wrap=cudaHostUnregister)
  add_library(grothkit_newer_cards OBJECT cuda/newer_cards.cu)
  set_target_properties(grothkit_newer_cards PROPERTIES CUDA_ARCHITECTURES 80-real)
  target_include_directories(grothkit_newer_cards PRIVATE .)
  target_link_libraries(grothkit_newer_cards PRIVATE grothkit::cuda grothkit_warnings)
endif()
target_compile_definitions(grothkit_tests PRIVATE GROTHKIT_TEST_CUDA=$<BOOL:${grothkit_with_cuda}>)
target_link_libraries(grothkit_tests PRIVATE grothkit_test_main grothkit_backends grothkit::filecoin bls12_377)

enable_language(C)
foreach(library rapidsnark supraseal_c2 supraseal_c2_curio)
  string(REGEX MATCH "^[a-z]+" interface ${library})
  add_executable(${library}_caller drop_in/${interface}_caller.c)
  target_link_libraries(${library}_caller PRIVATE ${library} Threads::Threads grothkit_warnings)
endforeach()

# The engine's tests always run under ThreadSanitizer, which does not model the fences that Asio has.
add_executable(grothkit_engine_tests)
file(GLOB cases CONFIGURE_DEPENDS pipeline/*_test.cpp)
grothkit_source_group(grothkit_engine_tests engine ${cases})
target_compile_options(grothkit_engine_tests PRIVATE -fsanitize=thread -O1 -g1
                       "$<$<CXX_COMPILER_ID:GNU>:-Wno-tsan;-Wno-unknown-warning-option>") # the second is for clang-tidy
target_link_options(grothkit_engine_tests PRIVATE -fsanitize=thread LINKER:--wrap=_Znwm) # operator new
target_link_libraries(grothkit_engine_tests PRIVATE grothkit_test_main)

if(TARGET grothkit::mpi)
  add_executable(grothkit_rank_tests cluster/ranks_test.cpp)
  target_link_libraries(grothkit_rank_tests PRIVATE grothkit_test_main grothkit::compiled grothkit::mpi)
endif()

# Status 77 means skipped. Cases that can skip run apart from the rest, so that a skip hides no pass.
function(add_project_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${label} TIMEOUT 1800)
endfunction()

foreach(part core field curve poly msm r1cs gadgets groth16 plan cuda io cluster cli drop_in filecoin filecoin_circuits)
  add_project_test(${part} cpu grothkit_tests "[${part}]~[gpu]~[shared]~[mulx]~[ifma]")
endforeach()
foreach(instructions mulx ifma)
  add_project_test(${instructions} cpu grothkit_tests "[${instructions}]")
endforeach()
add_project_test(filecoin.shared cpu grothkit_tests "[filecoin][shared]")
add_project_test(filecoin.whole whole grothkit_tests "[filecoin_whole]")
set(gpu_parts poly msm r1cs groth16 plan io cluster cli drop_in filecoin)
if(grothkit_with_cuda)
  list(APPEND gpu_parts field cuda)
endif()
foreach(part IN LISTS gpu_parts)
  add_project_test(${part}.gpu gpu grothkit_tests "[${part}][gpu]~[shared]")
endforeach()
foreach(part curve io)
  add_project_test(${part}.shared cpu grothkit_tests "[${part}][shared]~[gpu]")
  add_project_test(${part}.shared.gpu gpu grothkit_tests "[${part}][shared][gpu]")
endforeach()

# Older ThreadSanitizers cannot cope with the address randomisation of newer kernels.
add_project_test(pipeline cpu setarch -R $<TARGET_FILE:grothkit_engine_tests>)
foreach(part routes results hardship load)
  add_project_test(service.${part} cpu bash tests/service/node.sh tests/service/${part}.cjs $<TARGET_FILE:grothkit_cli>
                   ${PROJECT_BINARY_DIR}/snarkjs)
endforeach()
set(programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}) # with no MPI the programs are missing, and the tests skip
foreach(ranks 1 2 3)
  add_project_test(ranks.${ranks} cpu bash tests/cluster/mpirun.sh ${ranks} ${programs}/grothkit_rank_tests)
endforeach()
add_project_test(example.cluster cpu bash tests/cluster/mpirun.sh 3 ${programs}/cluster cpu)
add_project_test(example.cluster.gpu gpu bash tests/cluster/mpirun.sh 2 ${programs}/cluster cuda)

if(grothkit_with_cuda)
  add_executable(grothkit_simulated_tests)
  grothkit_source_group(grothkit_simulated_tests simulated cuda/simulated_runtime.cpp cuda/two_devices_test.cpp)
  target_compile_options(grothkit_simulated_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_options(grothkit_simulated_tests PRIVATE LINKER:--allow-multiple-definition)
  target_link_libraries(grothkit_simulated_tests PRIVATE grothkit_test_main grothkit_backends)
  add_project_test(two_devices cpu grothkit_simulated_tests)
endif()

add_project_test(progress cpu bash tests/cli/progress.sh $<TARGET_FILE:grothkit_cli>)
add_project_test(older_processors cpu bash tests/cpu/older_processors.sh $<TARGET_FILE:grothkit_cli>)
add_project_test(sanitizer.gpu gpu bash tests/cuda/sanitizer.sh $<TARGET_FILE:grothkit_cli>)
add_project_test(snarkjs cpu bash tests/interop/snarkjs.sh ${PROJECT_BINARY_DIR}/snarkjs $<TARGET_FILE:grothkit_cli>
                 $<TARGET_FILE:sha256_preimage>)

add_project_test(example.compare_provers cpu bash tests/interop/compare.sh ${PROJECT_BINARY_DIR}/snarkjs $<TARGET_FILE:grothkit_cli>)
add_project_test(example.prove_circom cpu prove_circom examples/circuits/mixed/circuit.zkey examples/circuits/mixed/witness.wtns)
add_project_test(quickstart cpu bash tests/packaging/quickstart.sh ${programs} cpu)
add_project_test(quickstart.gpu gpu bash tests/packaging/quickstart.sh ${programs} cuda)
add_project_test(getting_started cpu bash tests/packaging/getting_started.sh ${programs})
add_project_test(example.own_backend cpu own_backend)
foreach(example first_circuit sha256_preimage msm_and_ntt kzg pipeline custom_curve engine filecoin)
  add_project_test(example.${example} cpu ${example} cpu)
  add_project_test(example.${example}.gpu gpu ${example} cuda)
endforeach()
add_project_test(example.porep cpu bash tests/packaging/porep.sh $<TARGET_FILE:porep> cpu)
add_project_test(example.porep.gpu gpu bash tests/packaging/porep.sh $<TARGET_FILE:porep> cuda)
add_subdirectory(fuzz)
add_subdirectory(packaging)
