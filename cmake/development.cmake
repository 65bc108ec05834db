# Settings for the project's own programs. Nothing here reaches a consumer of the headers.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # the hot loops unroll themselves
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(GROTHKIT_CCACHE ccache)
if(GROTHKIT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(launcher ${GROTHKIT_CCACHE})
  if(CMAKE_GENERATOR STREQUAL "Ninja")
    # Checkouts share their objects once no absolute path reaches the compiler or __FILE__. The dependency files then
    # hold paths relative to the compiler's folder, which only under Ninja is always the top of the build.
    list(PREPEND launcher ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
         CCACHE_SLOPPINESS=pch_defines,time_macros) # which precompiled headers need
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}=..>")
  endif()
  set(CMAKE_CXX_COMPILER_LAUNCHER ${launcher})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${launcher})
endif()

set(grothkit_with_cuda OFF)
if(GROTHKIT_CUDA AND TARGET grothkit::cuda)
  if(NOT CMAKE_CUDA_COMPILER)
    set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE}) # found even where it is not on the PATH
  endif()
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
    grothkit_default_architectures(cards cards_found ${CUDAToolkit_NVCC_EXECUTABLE})
    set(CMAKE_CUDA_ARCHITECTURES ${cards} CACHE STRING "The GPUs to compile for")
    if(NOT cards_found)
      set(GROTHKIT_EVERY_CARD "${cards}" CACHE INTERNAL "The default on a machine with no card")
    endif()
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    set(grothkit_with_cuda ON)
  endif()
endif()
if(grothkit_with_cuda)
  message(STATUS "grothkit: CUDA ${CMAKE_CUDA_COMPILER_VERSION} for architectures ${CMAKE_CUDA_ARCHITECTURES}")
elseif(GROTHKIT_CUDA AND NOT GROTHKIT_CUDA STREQUAL "AUTO")
  message(FATAL_ERROR "GROTHKIT_CUDA is on, but no working nvcc of version 12 or later was found")
else()
  message(STATUS "grothkit: CPU backend only; CUDA needs a working nvcc of version 12 or later")
endif()

add_library(grothkit_warnings INTERFACE)
set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
target_compile_options(grothkit_warnings INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>"
                                                   "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
# Always for nvcc: calling host code from a kernel is only a warning there, and the kernel then compiles to nothing.
target_compile_options(grothkit_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--diag-error=20011,20013,20014,20015>")
if(GROTHKIT_WERROR)
  target_compile_options(grothkit_warnings INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
                                                     "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

# Adds sources that compile as one unit, and so parse their headers once. A unit should take under half a minute.
function(grothkit_source_group target group)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()
