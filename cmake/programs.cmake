# Decides whether the examples and the tests are built. AUTO builds them where their packages are; ON insists.

# Sets `result` to whether `option` is on and all of the targets that follow exist. `packages` names them for a person.
function(grothkit_can_build result option packages)
  set(${result} OFF PARENT_SCOPE)
  if(NOT ${option})
    return()
  endif()
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
    elseif(${option} STREQUAL "AUTO")
      message(STATUS "grothkit: ${option} stays off, because it needs ${packages}")
      return()
    else()
      message(FATAL_ERROR "${option} needs ${packages}, but ${target} was not found; see docs/building.md")
    endif()
  endforeach()
  set(${result} ON PARENT_SCOPE)
endfunction()

if(GROTHKIT_BUILD_EXAMPLES OR GROTHKIT_BUILD_TESTS)
  find_package(CLI11 2 QUIET)
  find_package(Boost 1.81 CONFIG QUIET OPTIONAL_COMPONENTS url) # for the service
endif()
if(GROTHKIT_BUILD_TESTS)
  find_package(Catch2 QUIET)
endif()
grothkit_can_build(grothkit_with_examples GROTHKIT_BUILD_EXAMPLES "CLI11 and nlohmann/json" CLI11::CLI11 grothkit::io)
grothkit_can_build(grothkit_with_tests GROTHKIT_BUILD_TESTS "Catch2, Boost 1.81 or later, OpenSSL 3, CLI11 and nlohmann/json"
                   Catch2::Catch2 grothkit::pipeline OpenSSL::Crypto CLI11::CLI11 grothkit::io)
if(grothkit_with_tests)
  set(grothkit_with_examples ON)
endif()
