// librapidsnark: rapidsnark's C functions for proving and verifying on BN254.

#include <algorithm>
#include <cstring>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>
#include <memory>

#include "../../common/any_prover.hpp"
#include "../../common/brief_proofs.hpp"
#include "../settings.hpp"
#include "key_use.hpp"
#include "prover.h"
#include "verifier.h"

namespace {

using namespace grothkit;
using drop_in::required;
using drop_in::Settings;
using Size = unsigned long long;
using Fr = Bn254::Fr;

constexpr Size proof_capacity = 810;

/// The caller's buffer for an error.
struct Message {
  char* text;
  Size capacity;

  int report(int code, const char* message) const noexcept {
    if (text == nullptr || capacity == 0) return code;
    const std::size_t length = std::min<Size>(std::strlen(message), capacity - 1);
    std::copy_n(message, length, text)[0] = '\0';
    return code;
  }

  template <class Work>
  int guard(Work work, int code = PROVER_ERROR) const noexcept {
    return drop_in::guarded(work, [&](const char* message) { return report(code, message); });
  }
};

InputFile in_memory(const void* data, Size size, const char* name) {
  return InputFile::from_memory({static_cast<const std::byte*>(required(data, name)), size}, name);
}

ProvingKeyFile<Bn254> key_in(const void* data, Size size) {
  return ProvingKeyFile<Bn254>{in_memory(data, size, "the zkey")};
}
ProvingKeyFile<Bn254> key_at(const char* path) { return ProvingKeyFile<Bn254>{required(path, "the zkey's path")}; }

/// What the caller holds between `groth16_prover_create` and `groth16_prover_destroy`.
class Handle {
 public:
  Handle(const ProvingKeyFile<Bn254>& key, const Settings& settings)
      : Handle(key, apps::make_backend(settings.backend), {.memory_budget = settings.memory_budget}) {}

  std::size_t wires() const noexcept { return wires_; }

  ProvedStatement<Bn254> prove(const InputFile& wtns) const {
    const std::vector<Fr> witness = read_wtns<Fr>(wtns, workers_);
    const Proof<Bn254> proof = prover_.prove(witness);
    const std::span<const Fr> inputs = std::span{witness}.subspan(1, public_count_);
    return {proof, {inputs.begin(), inputs.end()}};
  }

 private:
  Handle(const ProvingKeyFile<Bn254>& key, const apps::AnyBackend& backend, const KeyOptions& options)
      : wires_(key.header().wires),
        public_count_(key.header().public_count()),
        workers_(apps::workers_of(backend)),
        prover_(backend, key, options) {}

  std::size_t wires_, public_count_;
  Workers workers_;
  apps::AnyProver<Bn254> prover_;
};

/// The arguments that all proving functions have.
struct Request {
  const void* wtns;
  Size wtns_size;
  char* proof;
  Size* proof_size;
  char* public_values;
  Size* public_size;
  Message message;

  template <class Prove>
  int answer(std::size_t wires, Prove prove) const {
    const InputFile file = in_memory(wtns, wtns_size, "the witness");
    required(proof, "the proof's buffer");
    required(public_values, "the public values' buffer");
    Size &proof_room = *required(proof_size, "the proof's size"),
         &public_room = *required(public_size, "the public size");
    if (const std::size_t size = grothkit::wtns_size<Fr>(file); size != wires)
      return message.report(PROVER_INVALID_WITNESS_LENGTH,
                            fmt::format("the witness has {} values but the key has {} wires", size, wires).c_str());
    const ProvedStatement<Bn254> proved = prove(file);
    const auto compact = [](std::string json) {  // none of its strings has a space
      std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
      return json;
    };
    const std::string proof_text = compact(to_json(proved.proof)), public_text = compact(to_json(proved.public_values));
    if (proof_text.size() >= proof_room || public_text.size() >= public_room) {
      const std::string problem = fmt::format("the buffers have {} and {} bytes but need {} and {}", proof_room,
                                              public_room, proof_capacity, public_text.size() + 1);
      proof_room = proof_capacity;  // the next proof may have more digits than this one
      public_room = public_text.size() + 1;
      return message.report(PROVER_ERROR_SHORT_BUFFER, problem.c_str());
    }
    std::copy_n(proof_text.c_str(), proof_text.size() + 1, proof);
    std::copy_n(public_text.c_str(), public_text.size() + 1, public_values);
    proof_room = proof_text.size();
    public_room = public_text.size();
    return PROVER_OK;
  }

  int answer_once(const ProvingKeyFile<Bn254>& key) const {
    return answer(key.header().wires, [&](const InputFile& file) {
      Settings settings = Settings::from_environment();
      if (settings.backend.kind == "auto" &&
          apps::is_brief(settings.backend, settings.memory_budget, key.header(), is_mostly_bits_wtns<Fr>(file)))
        settings.backend.kind = "cpu";
      return Handle{key, settings}.prove(file);
    });
  }
};

int public_capacity(const ProvingKeyFile<Bn254>& key, Size* size) {
  *required(size, "the public size") = 82 * key.header().public_count() + 4;
  return PROVER_OK;
}

int create(const ProvingKeyFile<Bn254>& key, void** prover) {
  void*& place = *required(prover, "the place for the prover");
  place = std::make_unique<Handle>(key, Settings::from_environment()).release();
  return PROVER_OK;
}

}  // namespace

void groth16_proof_size(Size* proof_size) {
  if (proof_size != nullptr) *proof_size = proof_capacity;
}

int groth16_public_size_for_zkey_buf(const void* zkey, Size zkey_size, Size* public_size, char* message,
                                     Size message_capacity) {
  return Message{message, message_capacity}.guard(
      [&] { return public_capacity(key_in(zkey, zkey_size), public_size); });
}

int groth16_public_size_for_zkey_file(const char* zkey_path, Size* public_size, char* message, Size message_capacity) {
  return Message{message, message_capacity}.guard([&] { return public_capacity(key_at(zkey_path), public_size); });
}

int groth16_prover_create(void** prover, const void* zkey, Size zkey_size, char* message, Size message_capacity) {
  return Message{message, message_capacity}.guard([&] { return create(key_in(zkey, zkey_size), prover); });
}

int groth16_prover_create_zkey_file(void** prover, const char* zkey_path, char* message, Size message_capacity) {
  return Message{message, message_capacity}.guard([&] { return create(key_at(zkey_path), prover); });
}

void groth16_prover_destroy(void* prover) { delete static_cast<Handle*>(prover); }

int groth16_prover_prove(void* prover, const void* wtns, Size wtns_size, char* proof, Size* proof_size,
                         char* public_values, Size* public_size, char* message, Size message_capacity) {
  const Request request{wtns, wtns_size, proof, proof_size, public_values, public_size, {message, message_capacity}};
  return request.message.guard([&] {
    const Handle& handle = *static_cast<const Handle*>(required(prover, "the prover"));
    return request.answer(handle.wires(), [&](const InputFile& file) { return handle.prove(file); });
  });
}

int groth16_prover(const void* zkey, Size zkey_size, const void* wtns, Size wtns_size, char* proof, Size* proof_size,
                   char* public_values, Size* public_size, char* message, Size message_capacity) {
  const Request request{wtns, wtns_size, proof, proof_size, public_values, public_size, {message, message_capacity}};
  return request.message.guard([&] { return request.answer_once(key_in(zkey, zkey_size)); });
}

int groth16_prover_zkey_file(const char* zkey_path, const void* wtns, Size wtns_size, char* proof, Size* proof_size,
                             char* public_values, Size* public_size, char* message, Size message_capacity) {
  const Request request{wtns, wtns_size, proof, proof_size, public_values, public_size, {message, message_capacity}};
  return request.message.guard([&] { return request.answer_once(key_at(zkey_path)); });
}

int groth16_verify(const char* proof, const char* public_values, const char* verifying_key, char* message,
                   unsigned long message_capacity) {
  const auto verdict = [&] {
    const auto text = [](const char* json, const char* name) {
      return InputFile::from_memory(required(json, name), name);
    };
    const Verifier<Bn254> verifier = drop_in::verifier_for(text(verifying_key, "the verifying key"));
    const bool valid = verify_files(verifier, text(public_values, "the public values"), text(proof, "the proof"));
    return valid ? VERIFIER_VALID_PROOF : VERIFIER_INVALID_PROOF;
  };
  return Message{message, message_capacity}.guard(verdict, VERIFIER_ERROR);
}
