include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/grothkit)
write_basic_package_version_file(grothkitConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES cmake/grothkitConfig.cmake cmake/grothkitComponents.cmake cmake/grothkitCompiled.cmake
              ${PROJECT_BINARY_DIR}/grothkitConfigVersion.cmake DESTINATION ${config_folder})

# The exported target leaves out the flags that grothkit_add_components chooses for the consumer's CMake.
add_library(grothkit_exported INTERFACE)
set_target_properties(grothkit_exported PROPERTIES EXPORT_NAME grothkit)
target_link_libraries(grothkit_exported INTERFACE fmt::fmt Threads::Threads)
install(TARGETS grothkit_exported EXPORT grothkitTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT grothkitTargets NAMESPACE grothkit:: DESTINATION ${config_folder})

if(TARGET grothkit_cli)
  install(TARGETS grothkit_cli OPTIONAL) # the headers can be installed without building anything
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
