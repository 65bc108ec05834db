// supraseal-c2's C functions. This file is compiled once for each form of them.

#include <bit>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "../settings.hpp"
#include "resident_keys.hpp"
#include "supraseal_c2.h"

namespace {

using namespace grothkit;
using drop_in::required;
using Fr = supraseal::Curve::Fr;
using SharedKey = std::shared_ptr<const supraseal::Key>;
using Proofs = std::vector<SuprasealProof>;

static_assert(sizeof(SuprasealAssignment) == 136);

template <class Work>
SuprasealError outcome_of(Work work) noexcept {
  return drop_in::guarded(
      [&] {
        work();
        return SuprasealError{0, nullptr};
      },
      [](const char* message) { return SuprasealError{1, ::strdup(message)}; });
}

struct Cache {
  std::mutex mutex;
  std::map<std::string, SharedKey> keys;

  /// Never destroyed, like the devices that its keys are on.
  static Cache& get() {
    static Cache& cache = *new Cache;
    return cache;
  }
};

const SharedKey& key_of(const SuprasealSrs* srs) {
  return *static_cast<const SharedKey*>(required(required(srs, "the SRS")->key, "the key in the SRS"));
}

Bitmap density(const std::uint64_t* words, std::size_t bits, std::size_t variables, std::size_t ones,
               const char* name) {
  if (bits != variables) throw InputError(fmt::format("{} has {} bits for {} variables", name, bits, variables));
  Bitmap bitmap;
  bitmap.reserve(bits);
  for (std::size_t i = 0; i < bits; i += 64)
    bitmap.append(required(words, name)[i / 64], std::min<std::size_t>(64, bits - i));
  if (bitmap.count() != ones)
    throw InputError(fmt::format("{} has {} bits set but declares {}", name, bitmap.count(), ones));
  return bitmap;
}

/// The caller's arrays in place, or copies of those that are aligned less strictly than the library's.
class BorrowedAssignment {
 public:
  explicit BorrowedAssignment(const SuprasealAssignment& from) {
    const std::size_t inputs = from.inp_assignment_size, aux = from.aux_assignment_size;
    if (from.abc_size < inputs)
      throw InputError(fmt::format("{} rows cannot include those of {} inputs", from.abc_size, inputs));
    const std::size_t constraints = from.abc_size - inputs;  // the prover adds the inputs' rows itself
    view = {borrow(from.inp_assignment_data, inputs, "inp_assignment_data"),
            borrow(from.aux_assignment_data, aux, "aux_assignment_data"),
            borrow(from.a, constraints, "a"),
            borrow(from.b, constraints, "b"),
            borrow(from.c, constraints, "c"),
            density(from.a_aux_density, from.a_aux_bit_len, aux, from.a_aux_popcount, "a_aux_density"),
            density(from.b_inp_density, from.b_inp_bit_len, inputs, from.b_inp_popcount, "b_inp_density"),
            density(from.b_aux_density, from.b_aux_bit_len, aux, from.b_aux_popcount, "b_aux_density")};
  }

  AssignmentView<Fr> view;

 private:
  std::span<const Fr> borrow(const SuprasealScalar* values, std::size_t count, const char* name) {
    if (count == 0) return {};
    if (reinterpret_cast<std::uintptr_t>(required(values, name)) % alignof(Fr) == 0)
      return {reinterpret_cast<const Fr*>(values), count};
    HostBuffer<Fr>& copy = copies_.emplace_back(count);
    std::memcpy(static_cast<void*>(copy.data()), values, count * sizeof(Fr));
    return copy.span();
  }

  std::deque<HostBuffer<Fr>> copies_;
};

Proofs prove_all(const SuprasealAssignment* circuits, std::size_t count, const SuprasealScalar* r,
                 const SuprasealScalar* s, const SuprasealSrs* srs, void* mutex = nullptr, int gpu = -1) {
  const supraseal::Key& key = *key_of(srs);
  if (gpu < -1) throw InputError(fmt::format("there is no GPU {}", gpu));
  const auto lock =
      mutex == nullptr ? std::unique_lock<std::mutex>{} : std::unique_lock{*static_cast<std::mutex*>(mutex)};
  const supraseal::Call call{key, gpu == -1 ? std::nullopt : std::optional{gpu}};
  Proofs proofs;
  for (std::size_t i = 0; i < count; ++i) try {
      const ClassicBlinding<Fr> blinding{std::bit_cast<Fr>(required(r, "r")[i]),
                                         std::bit_cast<Fr>(required(s, "s")[i])};
      if (!blinding.rho.is_canonical() || !blinding.sigma.is_canonical())
        throw InputError("r and s must be below the field's prime");
      const BorrowedAssignment assignment{required(circuits, "the list of circuits")[i]};
      proofs.push_back(std::bit_cast<SuprasealProof>(call.prove(assignment.view, blinding)));
    } catch (const Error& error) {
      throw Error(fmt::format("circuit {}: {}", i, error.what()));
    }
  return proofs;
}

void deliver(const Proofs& proofs, SuprasealProof* out) {
  if (!proofs.empty()) std::ranges::copy(proofs, required(out, "the place for the proofs"));
}

}  // namespace

SuprasealError create_SRS(SuprasealSrs* srs, const char* path, bool cache) {
  return outcome_of([&] {
    required(srs, "the SRS")->key = nullptr;
    const std::string name = required(path, "the path");
    const auto cached = [&] {
      auto& [mutex, keys] = Cache::get();
      const std::lock_guard lock{mutex};
      if (!keys.contains(name)) keys.emplace(name, supraseal::open_key(name));
      return keys.at(name);
    };
    srs->key = new SharedKey{cache ? cached() : supraseal::open_key(name)};
  });
}

SuprasealSrs clone_SRS(const SuprasealSrs* srs) {
  return drop_in::guarded([&] { return SuprasealSrs{new SharedKey{key_of(srs)}}; },
                          [](const char*) { return SuprasealSrs{nullptr}; });
}

void drop_SRS(SuprasealSrs* srs) {
  if (srs != nullptr) delete static_cast<SharedKey*>(std::exchange(srs->key, nullptr));
}

void evict_SRS(const SuprasealSrs* srs) {
  const auto evict = [&] {
    const SharedKey& key = key_of(srs);
    auto& [mutex, keys] = Cache::get();
    const std::lock_guard lock{mutex};
    std::erase_if(keys, [&](const auto& entry) { return entry.second == key; });
  };
  drop_in::guarded(evict, [](const char*) {});
}

#ifndef GROTHKIT_SUPRASEAL_CURIO

SuprasealError generate_groth16_proofs_c(const SuprasealAssignment* circuits, size_t count, const SuprasealScalar* r,
                                         const SuprasealScalar* s, SuprasealProof* proofs, SuprasealSrs* srs) {
  return outcome_of([&] { deliver(prove_all(circuits, count, r, s, srs), proofs); });
}

#else

SuprasealError generate_groth16_proofs_c(const SuprasealAssignment* circuits, size_t count, const SuprasealScalar* r,
                                         const SuprasealScalar* s, SuprasealProof* proofs, SuprasealSrs* srs,
                                         void* mutex, int gpu) {
  return outcome_of([&] { deliver(prove_all(circuits, count, r, s, srs, mutex, gpu), proofs); });
}

void* create_gpu_mutex() { return new (std::nothrow) std::mutex; }
void destroy_gpu_mutex(void* mutex) { delete static_cast<std::mutex*>(mutex); }

SuprasealError generate_groth16_proofs_start_c(const SuprasealAssignment* circuits, size_t count,
                                               const SuprasealScalar* r, const SuprasealScalar* s, SuprasealSrs* srs,
                                               void* mutex, int gpu, void** pending) {
  return outcome_of([&] {
    *required(pending, "the place for the pending proofs") = nullptr;
    *pending = new Proofs{prove_all(circuits, count, r, s, srs, mutex, gpu)};
  });
}

SuprasealError finalize_groth16_proof_c(void* pending, SuprasealProof* proofs) {
  const std::unique_ptr<Proofs> owned{static_cast<Proofs*>(pending)};
  return outcome_of([&] { deliver(*required(owned.get(), "the pending proof"), proofs); });
}

void destroy_pending_proof(void* pending) { delete static_cast<Proofs*>(pending); }

#endif
