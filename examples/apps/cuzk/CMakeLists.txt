# grothkit-cuzk and its load client, which are built where their packages are. They install as the component cuzk.

# Debian's gRPC stops the configuration without its plug-in or pkg-config, which are packages of their own.
find_package(PkgConfig QUIET)
find_program(GROTHKIT_GRPC_PLUGIN grpc_cpp_plugin)
if(GROTHKIT_GRPC_PLUGIN AND PKG_CONFIG_FOUND AND TARGET grothkit::filecoin)
  find_package(Protobuf QUIET)
  find_package(gRPC CONFIG QUIET)
  find_package(spdlog CONFIG QUIET)
  find_package(tomlplusplus 3 CONFIG QUIET)
endif()
foreach(target protobuf::protoc gRPC::grpc++_reflection spdlog::spdlog tomlplusplus::tomlplusplus grothkit::filecoin)
  if(NOT TARGET ${target})
    message(STATUS "grothkit: no grothkit-cuzk, since it needs Filecoin, gRPC, protobuf, spdlog and toml++")
    return()
  endif()
endforeach()

set(generated ${PROJECT_BINARY_DIR}/cuzk_protocol)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/proving.pb.cc ${generated}/proving.pb.h ${generated}/proving.grpc.pb.cc ${generated}/proving.grpc.pb.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=${GROTHKIT_GRPC_PLUGIN} proving.proto
  DEPENDS proving.proto)
add_library(cuzk_protocol STATIC ${generated}/proving.pb.cc ${generated}/proving.grpc.pb.cc)
target_include_directories(cuzk_protocol SYSTEM PUBLIC ${generated})
target_compile_features(cuzk_protocol PUBLIC cxx_std_20)
target_compile_options(cuzk_protocol PRIVATE -O0) # it only hands strings to the libraries, and is slow to optimise
target_link_libraries(cuzk_protocol PUBLIC gRPC::grpc++ protobuf::libprotobuf)

# Only provers.cpp sees the prover's templates, and only service.cpp sees gRPC.
add_executable(grothkit-cuzk main.cpp provers.cpp service.cpp)
grothkit_source_group(grothkit-cuzk desk desk.cpp reports.cpp)
grothkit_source_group(grothkit-cuzk start daemon.cpp status_page.cpp)
grothkit_source_group(grothkit-cuzk settings log.cpp settings.cpp)
target_link_libraries(grothkit-cuzk PRIVATE cuzk_protocol gRPC::grpc++_reflection spdlog::spdlog tomlplusplus::tomlplusplus
                                            grothkit::filecoin grothkit_backends grothkit_sizes CLI11::CLI11)

add_executable(grothkit-cuzk-load load.cpp)
target_compile_options(grothkit-cuzk-load PRIVATE -O0) # it spends its time waiting
target_link_libraries(grothkit-cuzk-load PRIVATE cuzk_protocol grothkit::grothkit grothkit_warnings CLI11::CLI11)

install(TARGETS grothkit-cuzk grothkit-cuzk-load RUNTIME COMPONENT cuzk EXCLUDE_FROM_ALL)
install(FILES cuzk.toml grothkit-cuzk.service proving.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/grothkit COMPONENT cuzk
        EXCLUDE_FROM_ALL)
