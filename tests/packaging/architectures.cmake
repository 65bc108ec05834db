# The default CUDA architectures, with stand-ins for nvidia-smi and nvcc in the folder WORK.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/architectures.cmake)
set(ENV{PATH} ${WORK}:$ENV{PATH})

function(expect expected cards_script codes)
  file(WRITE ${WORK}/nvidia-smi "#!/bin/sh\n${cards_script}\n")
  file(WRITE ${WORK}/nvcc "#!/bin/sh\nprintf 'sm_%s\\n' ${codes}\n")
  file(CHMOD ${WORK}/nvidia-smi ${WORK}/nvcc PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  grothkit_default_architectures(found cards_found ${WORK}/nvcc)
  if(NOT found STREQUAL expected)
    message(SEND_ERROR "expected ${expected} but got ${found}")
  endif()
endfunction()

set(cuda_13 "75 80 86 87 88 89 90 100 110 103 120 121")
expect("90;86" "echo 9.0; echo 8.6; echo 9.0" "${cuda_13}")
expect("75-real;80-real;90-real;100-real;120" "echo 'it has failed, with 9'; exit 9" "${cuda_13}")
expect("75-real;80-real;90" "exit 0" "50 60 70 75 80 86 89 90")
