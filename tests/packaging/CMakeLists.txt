# How the library behaves in other people's builds.

function(add_script_test name script)
  add_project_test(${name} cpu ${CMAKE_COMMAND} ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endfunction()

add_script_test(must_not_compile must_not_compile -DCXX=${CMAKE_CXX_COMPILER} -DBINARY=${PROJECT_BINARY_DIR}
                -DINCLUDES=$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
add_script_test(doc_code doc_code)
add_script_test(layers layers)
add_script_test(components components -DBINARY=${PROJECT_BINARY_DIR} -DCC=${CMAKE_C_COMPILER} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
                -DWORK=${CMAKE_CURRENT_BINARY_DIR}/components)

function(add_consumer_test way name compiler nvcc)
  add_script_test(consumer.${way}.${name} consumer -DWAY=${way} -DCXX=${compiler} -DNVCC=${nvcc} -DSOURCE=${PROJECT_SOURCE_DIR}
                  -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}.${name} -DGENERATOR=${CMAKE_GENERATOR})
endfunction()

# With CUDA the two compilers take turns, since each such test compiles kernels.
set(hosts ${CMAKE_CXX_COMPILER} clang++-19)
foreach(way subdirectory fetched installed archive plain)
  add_consumer_test(${way} default ${CMAKE_CXX_COMPILER} "")
  add_consumer_test(${way} clang clang++-19 "")
  if(grothkit_with_cuda)
    list(GET hosts 0 host)
    list(REVERSE hosts)
    add_consumer_test(${way} cuda ${host} ${CMAKE_CUDA_COMPILER})
    set_tests_properties(consumer.${way}.cuda PROPERTIES LABELS gpu)
  endif()
endforeach()

add_script_test(consumer.compiled guest -DCASE=compiled -DCXX=clang++-19 -DWORK=${CMAKE_CURRENT_BINARY_DIR}/compiled)
set_tests_properties(consumer.compiled PROPERTIES COST 100)
foreach(case exported bare)
  add_script_test(consumer.${case} guest -DCASE=${case} -DCXX=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${case})
endforeach()
add_script_test(architectures architectures -DWORK=${CMAKE_CURRENT_BINARY_DIR}/architectures)
add_project_test(large_units cpu bash tests/packaging/large_units.sh ${CMAKE_CXX_COMPILER} ${CMAKE_CURRENT_BINARY_DIR}/large_units)
add_project_test(newest_fmt cpu bash tests/packaging/newest_fmt.sh ${CMAKE_CXX_COMPILER} ${CMAKE_CURRENT_BINARY_DIR})

add_executable(grothkit_whole whole/main.cpp whole/second.cpp)
foreach(type RELEASE RELWITHDEBINFO MINSIZEREL) # nvcc objects to a second level
  string(REGEX REPLACE "-O[0-3]" "" CMAKE_CUDA_FLAGS_${type} "${CMAKE_CUDA_FLAGS_${type}}")
endforeach()
target_compile_options(grothkit_whole PRIVATE -O0)
target_compile_definitions(grothkit_whole PRIVATE GROTHKIT_TEST_CUDA=$<BOOL:${grothkit_with_cuda}>)
target_include_directories(grothkit_whole PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(grothkit_whole PRIVATE grothkit::io grothkit::pipeline OpenSSL::Crypto grothkit_warnings)
set(without nothing)
if(grothkit_with_cuda)
  target_sources(grothkit_whole PRIVATE whole/third.cu whole/fourth.cu)
  target_link_libraries(grothkit_whole PRIVATE grothkit::cuda)
else()
  string(APPEND without "|cuda/")
endif()
if(TARGET grothkit::mpi)
  target_link_libraries(grothkit_whole PRIVATE grothkit::mpi)
else()
  string(APPEND without "|cluster/mpi")
endif()
file(GLOB_RECURSE lines RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(FILTER lines EXCLUDE REGEX "grothkit/(${without})")
set(headers ${lines})
list(TRANSFORM lines REPLACE ".+" "#include <\\0>\n")
string(CONCAT lines ${lines})
file(CONFIGURE OUTPUT all_headers.hpp
     CONTENT "#pragma once\n${lines}#ifdef __CUDACC__\n#include <grothkit/cuda/instantiate.cuh>\n#endif\n")
add_project_test(whole cpu grothkit_whole)

get_target_property(libraries grothkit_whole LINK_LIBRARIES)
include(alone.cmake)
add_script_test(headers headers)
