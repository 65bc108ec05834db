# The readers under AddressSanitizer and UBSan: seeded tests, and with Clang a libFuzzer program for each parser.

set(sizes ${PROJECT_SOURCE_DIR}/examples/apps/common/parse_size.cpp)
add_library(grothkit_parsers STATIC circom_parser.cpp filecoin_parser.cpp parsers.cpp ${sizes})
set_source_files_properties(circom_parser.cpp filecoin_parser.cpp ${sizes} PROPERTIES COMPILE_OPTIONS -O0) # they read little, and compile long
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(grothkit_parsers PUBLIC ${sanitizers} -O1 -g1)
target_link_options(grothkit_parsers PUBLIC ${sanitizers})
target_link_libraries(grothkit_parsers PUBLIC grothkit::io Boost::headers OpenSSL::Crypto grothkit_warnings PRIVATE CLI11::CLI11)

add_executable(grothkit_damage_tests damage_test.cpp)
target_link_libraries(grothkit_damage_tests PRIVATE grothkit_parsers grothkit_test_main)
add_project_test(damage cpu setarch -R $<TARGET_FILE:grothkit_damage_tests>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(grothkit_parsers PRIVATE -fsanitize=fuzzer-no-link)
  foreach(parser r1cs wtns zkey ptau record compiled prepared bellman json filecoin circom size)
    add_executable(fuzz_${parser} EXCLUDE_FROM_ALL fuzzer.cpp)
    target_compile_definitions(fuzz_${parser} PRIVATE GROTHKIT_FUZZ_PARSER="${parser}")
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${parser} PRIVATE grothkit_parsers)
  endforeach()
endif()
