# Installs the build in BINARY under the folder WORK, whole and by component, moves each prefix, and uses it from C with
# the compiler CC. Run it from the project's root.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Sets `files` to the names of all that is installed.
function(install_and_move name)
  run(${CMAKE_COMMAND} --install ${BINARY} --prefix ${WORK}/first ${ARGN} OUTPUT_QUIET)
  file(RENAME ${WORK}/first ${WORK}/${name})
  file(GLOB_RECURSE found ${WORK}/${name}/*)
  list(TRANSFORM found REPLACE ".*/" "")
  list(SORT found)
  set(files "${found}" PARENT_SCOPE)
endfunction()

function(check_component name caller expected)
  install_and_move(${name} --component ${name})
  if(NOT files STREQUAL expected)
    message(FATAL_ERROR "the component ${name} has ${files}, not ${expected}")
  endif()
  set(libraries ${WORK}/${name}/${LIBDIR})
  run(${CC} ${CMAKE_CURRENT_LIST_DIR}/../drop_in/${caller}_caller.c ${ARGN} -I${name}/include -L${libraries} -l${name}
      -Wl,-rpath,${libraries} -pthread -o ${name}_caller)
endfunction()

file(REMOVE_RECURSE ${WORK})
file(COPY tests/data/bn254/multiplier/ DESTINATION ${WORK})
file(COPY_FILE tests/data/bn254/domain_edge/witness.wtns ${WORK}/other.wtns)

install_and_move(default)
if(files MATCHES "rapidsnark|supraseal|prover\\.h;" OR NOT "grothkit.hpp" IN_LIST files)
  message(FATAL_ERROR "a plain install must have the headers and no drop-in library, but has ${files}")
endif()

check_component(supraseal_c2 supraseal "libsupraseal_c2.so;supraseal_c2.h")
check_component(supraseal_c2_curio supraseal "libsupraseal_c2_curio.so;supraseal_c2.h" -DGROTHKIT_SUPRASEAL_CURIO)
check_component(rapidsnark rapidsnark "librapidsnark.so;prover;prover.h;verifier;verifier.h")
run(${WORK}/rapidsnark_caller)
run(${WORK}/rapidsnark/bin/prover circuit.zkey witness.wtns made.json inputs.json)
run(${WORK}/rapidsnark/bin/verifier verification_key.json inputs.json made.json)
run(${WORK}/default/bin/grothkit verify verification_key.json public.json made.json)
