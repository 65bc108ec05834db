cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(GROTHKIT_SOURCE)
  add_subdirectory(${GROTHKIT_SOURCE} grothkit)
  if(TARGET grothkit_cli OR TARGET grothkit_tests)
    message(FATAL_ERROR "embedding must build neither the examples nor the tests")
  endif()
else()
  find_package(grothkit 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE grothkit::grothkit)
