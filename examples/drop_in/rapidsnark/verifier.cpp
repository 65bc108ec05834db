#include "verifier.h"

#include "program.hpp"

int main(int argc, char** argv) {
  return run_program(argc == 4, "verifier <verification_key.json> <public.json> <proof.json>", [&] {
    const auto text_of = [](const char* path) {
      std::string text = whole_file(path);
      if (text.find('\0') != std::string::npos)
        throw grothkit::InputError(fmt::format("{}: it is not JSON in UTF-8; grothkit verify reads more kinds", path));
      return text;
    };
    const std::string key = text_of(argv[1]), public_values = text_of(argv[2]), proof = text_of(argv[3]);
    Message message{};
    const int code = groth16_verify(proof.c_str(), public_values.c_str(), key.c_str(), message.data(), message.size());
    if (code == VERIFIER_ERROR) throw grothkit::Error(message.data());
    (void)std::fputs(code == VERIFIER_VALID_PROOF ? "Result: Valid proof\n" : "Result: Invalid proof\n", stderr);
    return code == VERIFIER_VALID_PROOF;
  });
}
