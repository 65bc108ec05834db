# Sets `result` to the architectures to compile for when the user has named none: those of the machine's cards, and with
# no card those of all cards that `nvcc` knows. `cards_found` tells which.
function(grothkit_default_architectures result cards_found nvcc)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET
                  RESULT_VARIABLE no_cards)
  string(REPLACE "." "" cards "${cards}")
  string(REGEX MATCHALL "[0-9]+" cards "${cards}")
  set(${cards_found} ON PARENT_SCOPE)
  if(no_cards OR NOT cards)
    set(${cards_found} OFF PARENT_SCOPE)
    # Machine code runs on the later minor versions of its family, so one of each is enough. The newest also keeps its
    # PTX, which the driver compiles for cards that came after the toolkit.
    execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
    set(cards 75)
    foreach(family 80 90 100 120)
      if(known MATCHES "sm_${family}\n")
        string(APPEND cards "-real;${family}")
      endif()
    endforeach()
  endif()
  list(REMOVE_DUPLICATES cards)
  set(${result} ${cards} PARENT_SCOPE)
endfunction()
