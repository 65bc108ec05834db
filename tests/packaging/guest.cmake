# Uses grothkit as a new user would, with the compiler CXX, in the folder WORK. Run it from the project's root. CASE is
#   compiled  the README's prover, built on an installed grothkit::compiled
#   exported  a library that links grothkit PUBLIC and exports itself, and a program that then finds that library
#   bare      a plain configuration and install, on a machine that has only fmt
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

find_program(compiler ${CXX})
if(NOT compiler)
  message("SKIPPED: ${CXX} is not installed")
  return()
endif()
set(source ${CMAKE_CURRENT_SOURCE_DIR})
set(configure ${CMAKE_COMMAND} -DCMAKE_CXX_COMPILER=${compiler} -DCMAKE_PREFIX_PATH=${WORK}/prefix
              -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON --no-warn-unused-cli)
file(REMOVE_RECURSE ${WORK})

if(CASE STREQUAL "exported")
  run(${configure} -S ${source}/tests/packaging/exporter -B ${WORK}/library -DGROTHKIT_SOURCE=${source} -DGROTHKIT_INSTALL=ON)
  run(${CMAKE_COMMAND} --install ${WORK}/library --prefix ${WORK}/prefix OUTPUT_QUIET)
  run(${configure} -S ${source}/tests/packaging/exporter -B ${WORK}/user)
  run(${CMAKE_COMMAND} --build ${WORK}/user)
  run(${WORK}/user/user)
  return()
endif()

set(without "")
foreach(package Catch2 CLI11 Boost MPI nlohmann_json)
  list(APPEND without -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
endforeach()
run(${configure} -S ${source} -B ${WORK}/own ${without})
run(${CMAKE_COMMAND} --build ${WORK}/own)
run(${CMAKE_COMMAND} --install ${WORK}/own --prefix ${WORK}/prefix OUTPUT_QUIET)

if(CASE STREQUAL "bare")
  execute_process(COMMAND ${configure} -S ${source} -B ${WORK}/own -DGROTHKIT_BUILD_TESTS=ON RESULT_VARIABLE status
                  ERROR_VARIABLE error)
  if(NOT EXISTS ${WORK}/prefix/include/grothkit/grothkit.hpp OR NOT status OR NOT error MATCHES "needs Catch2")
    message(FATAL_ERROR "the headers must be installed, and tests that were asked for must name what they lack:\n${error}")
  endif()
  return()
endif()

file(WRITE ${WORK}/project/CMakeLists.txt "cmake_minimum_required(VERSION 3.22)
project(prover CXX)
find_package(grothkit REQUIRED COMPONENTS io compiled)
add_executable(prover ${source}/examples/prove_circom.cpp)
target_link_libraries(prover PRIVATE grothkit::compiled)")
run(${configure} -S ${WORK}/project -B ${WORK}/build)
run(${CMAKE_COMMAND} --build ${WORK}/build)
execute_process(COMMAND ${WORK}/build/prover examples/circuits/mixed/circuit.zkey examples/circuits/mixed/witness.wtns
                OUTPUT_VARIABLE proof COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE object ${WORK}/build/*prove_circom.cpp.o)
execute_process(COMMAND nm --demangle --defined-only ${object} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT proof MATCHES "pi_a" OR symbols MATCHES "AffineBuckets|host_ntt|miller_loop")
  message(FATAL_ERROR "the program must print a proof, and leave the MSM, the NTT and the pairing to the compiled target")
endif()
