# The `grothkit` command, with the HTTP service in it, and the libraries that stand in for other provers.

add_executable(grothkit_cli cli/main.cpp cli/bench/process_costs.cpp)
grothkit_source_group(grothkit_cli commands cli/inspect.cpp cli/prove.cpp common/run.cpp cli/setup.cpp)
grothkit_source_group(grothkit_cli bench_parts cli/bench/compare.cpp cli/bench/harness.cpp cli/bench/machine.cpp
                      cli/bench/primitives.cpp cli/bench/verify.cpp)
grothkit_source_group(grothkit_cli bench_proofs cli/bench/files.cpp cli/bench/prove.cpp cli/bench/synthesis.cpp)
if(grothkit_with_cuda)
  target_sources(grothkit_cli PRIVATE cli/bench/field_chain.cu)
endif()
if(TARGET grothkit::pipeline)
  target_sources(grothkit_cli PRIVATE cli/bench/pipeline.cpp http/proof_service.cpp http/serve.cpp)
  target_link_libraries(grothkit_cli PRIVATE grothkit::pipeline)
  # Asio then allocates with operator new, which the service backs with a reserve.
  set_source_files_properties(cli/bench/pipeline.cpp http/proof_service.cpp http/serve.cpp PROPERTIES
                              COMPILE_DEFINITIONS "BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC;BOOST_ASIO_DISABLE_BOOST_ALIGN")
else()
  message(STATUS "grothkit: no Boost 1.81 or later, so the command lacks serve and bench pipeline")
  grothkit_source_group(grothkit_cli commands cli/without_boost.cpp)
endif()
if(TARGET grothkit::filecoin)
  grothkit_source_group(grothkit_cli filecoin cli/bench/filecoin.cpp cli/filecoin/prove.cpp cli/filecoin/tools.cpp)
  target_link_libraries(grothkit_cli PRIVATE grothkit::filecoin)
else()
  message(STATUS "grothkit: no Boost 1.81 or no OpenSSL 3, so the command lacks filecoin")
  target_sources(grothkit_cli PRIVATE cli/filecoin/absent.cpp)
endif()
set_target_properties(grothkit_cli PROPERTIES OUTPUT_NAME grothkit)
target_link_libraries(grothkit_cli PRIVATE grothkit_backends CLI11::CLI11)

add_subdirectory(drop_in)
