# What depends on the consumer's own CMake and packages, for both add_subdirectory and find_package:
#   grothkit::grothkit  gets its language flags
#   grothkit::io        adds nlohmann/json, if that is found
#   grothkit::cuda      adds the CUDA runtime, if the toolkit is found
# The last two are imported targets, so they need no export and cost nothing when they are not linked.
function(grothkit_add_components core)
  set(nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
  # fmt 9 compiles under nvcc in C++20 only with this definition.
  target_compile_definitions(${core} INTERFACE "$<${nvcc}:FMT_USE_CONSTEXPR=1>")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25.2)
    target_compile_features(${core} INTERFACE cxx_std_20 "$<$<BOOL:${CMAKE_CUDA_COMPILER_LOADED}>:cuda_std_20>")
  else()
    # These versions do not know that nvcc has C++20.
    target_compile_features(${core} INTERFACE cxx_std_20)
    target_compile_options(${core} INTERFACE "$<${nvcc}:-std=c++20>")
  endif()

  find_package(nlohmann_json 3.9 QUIET)
  if(TARGET nlohmann_json::nlohmann_json AND NOT TARGET grothkit::io)
    add_library(grothkit::io INTERFACE IMPORTED GLOBAL)
    target_link_libraries(grothkit::io INTERFACE grothkit::grothkit nlohmann_json::nlohmann_json)
  endif()

  find_package(CUDAToolkit 12 QUIET)
  if(TARGET CUDA::cudart_static AND NOT TARGET grothkit::cuda)
    add_library(grothkit::cuda INTERFACE IMPORTED GLOBAL)
    target_link_libraries(grothkit::cuda INTERFACE grothkit::grothkit CUDA::cudart_static ${CMAKE_DL_LIBS})
  endif()
endfunction()
