# Libraries with other provers' C interfaces. Each is installed only as its own component.

function(hide_symbols target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${target} PRIVATE grothkit_backends grothkit_sizes)
endfunction()

function(add_drop_in name folder)
  add_library(${name} SHARED ${ARGN})
  hide_symbols(${name})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${name} INTERFACE ${folder})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
  install(TARGETS ${name} LIBRARY COMPONENT ${name} EXCLUDE_FROM_ALL)
  install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT ${name} EXCLUDE_FROM_ALL FILES_MATCHING
          PATTERN *.h)
endfunction()

add_library(rapidsnark_objects OBJECT rapidsnark/library.cpp)
hide_symbols(rapidsnark_objects)
add_drop_in(rapidsnark rapidsnark $<TARGET_OBJECTS:rapidsnark_objects>)

# The Rust binding takes only an archive. A component of its own, since a linker would prefer a shared library beside it.
add_library(rapidsnark_static STATIC $<TARGET_OBJECTS:rapidsnark_objects> $<TARGET_OBJECTS:grothkit_compiled>
                                     $<TARGET_OBJECTS:grothkit_sizes>)
if(grothkit_with_cuda)
  target_sources(rapidsnark_static PRIVATE $<TARGET_OBJECTS:grothkit_compiled_cuda> $<TARGET_OBJECTS:grothkit_kernels>)
endif()
set_target_properties(rapidsnark_static PROPERTIES OUTPUT_NAME rapidsnark LINKER_LANGUAGE CXX)
install(TARGETS rapidsnark_static ARCHIVE COMPONENT rapidsnark_static EXCLUDE_FROM_ALL)
install(FILES rapidsnark/prover.h rapidsnark/verifier.h TYPE INCLUDE COMPONENT rapidsnark_static EXCLUDE_FROM_ALL)

foreach(program prover verifier)
  add_executable(rapidsnark_${program} rapidsnark/${program}.cpp)
  set_target_properties(rapidsnark_${program} PROPERTIES OUTPUT_NAME ${program}
                                                         INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
  target_link_libraries(rapidsnark_${program} PRIVATE grothkit::compiled grothkit_warnings)
  install(TARGETS rapidsnark_${program} RUNTIME COMPONENT rapidsnark EXCLUDE_FROM_ALL)
endforeach()
target_link_libraries(rapidsnark_prover PRIVATE rapidsnark)

add_library(supraseal_keys STATIC supraseal/resident_keys.cpp)
hide_symbols(supraseal_keys)
foreach(name supraseal_c2 supraseal_c2_curio)
  add_drop_in(${name} supraseal supraseal/interface.cpp)
  target_link_libraries(${name} PRIVATE supraseal_keys)
endforeach()
target_compile_definitions(supraseal_c2_curio PUBLIC GROTHKIT_SUPRASEAL_CURIO)

add_executable(supraseal_benchmark supraseal/benchmark.cpp)
hide_symbols(supraseal_benchmark)
target_link_libraries(supraseal_benchmark PRIVATE supraseal_c2)
