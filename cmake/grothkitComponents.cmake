# What depends on the consumer's own CMake and packages, for both add_subdirectory and find_package:
#   grothkit::grothkit  gets its language flags
#   grothkit::io        adds nlohmann/json, if that is found, and liblzma
#   grothkit::cuda      adds the CUDA runtime, if the toolkit is found
#   grothkit::pipeline  adds Boost.Asio, if Boost 1.81 or later is found
#   grothkit::mpi       adds MPI, if it is asked for and found: the search takes a second and fills the cache
# All but the first are imported targets, so they need no export and cost nothing when they are not linked.
function(grothkit_add_components core with_mpi)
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

  if(NOT TARGET nlohmann_json::nlohmann_json)
    find_package(nlohmann_json 3.9 QUIET)
  endif()
  # Only a program that computes a checksum needs it, so no target depends on finding it.
  find_library(GROTHKIT_LZMA NAMES lzma liblzma.so.5 DOC "liblzma, for the checksums of compiled circuits and prepared keys")
  if(TARGET nlohmann_json::nlohmann_json AND NOT TARGET grothkit::io)
    add_library(grothkit::io INTERFACE IMPORTED GLOBAL)
    target_link_libraries(grothkit::io INTERFACE grothkit::grothkit nlohmann_json::nlohmann_json
                                                 $<$<BOOL:${GROTHKIT_LZMA}>:${GROTHKIT_LZMA}>)
  endif()

  find_package(Boost 1.81 CONFIG QUIET)
  if(Boost_FOUND AND TARGET Boost::headers AND NOT TARGET grothkit::pipeline)
    add_library(grothkit::pipeline INTERFACE IMPORTED GLOBAL)
    target_link_libraries(grothkit::pipeline INTERFACE grothkit::grothkit Boost::headers)
  endif()

  if(NOT TARGET OpenSSL::Crypto)
    find_package(OpenSSL 3 QUIET COMPONENTS Crypto) # for grothkit::ceremony and grothkit::filecoin
  endif()

  if(with_mpi)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
  endif()
  if(TARGET MPI::MPI_CXX AND NOT TARGET grothkit::mpi)
    add_library(grothkit::mpi INTERFACE IMPORTED GLOBAL)
    target_link_libraries(grothkit::mpi INTERFACE grothkit::grothkit MPI::MPI_CXX)
  endif()

  find_package(CUDAToolkit 12 QUIET)
  if(TARGET CUDA::cudart_static AND NOT TARGET grothkit::cuda)
    add_library(grothkit::cuda INTERFACE IMPORTED GLOBAL)
    target_link_libraries(grothkit::cuda INTERFACE grothkit::grothkit CUDA::cudart_static ${CMAKE_DL_LIBS})
  endif()
endfunction()
