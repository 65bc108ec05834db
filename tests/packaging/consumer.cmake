# Builds and runs the consumer project. WAY is `installed` or `subdirectory`; SOURCE, BINARY and CXX come from the build.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(work ${BINARY}/consumer-${WAY})
file(REMOVE_RECURSE ${work})
if(WAY STREQUAL "installed")
  run(${CMAKE_COMMAND} --install ${BINARY} --prefix ${work}/prefix)
  file(RENAME ${work}/prefix ${work}/moved)
  set(where -DCMAKE_PREFIX_PATH=${work}/moved)
else()
  set(where -DGROTHKIT_SOURCE=${SOURCE})
endif()
run(${CMAKE_COMMAND} -S ${SOURCE}/tests/packaging/consumer -B ${work}/build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${CXX} ${where})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/consumer)
