#pragma once

// Defines `read_job` and `to_json`: a request in the JSON form that protobuf gives its messages.

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/vanilla_codec.hpp>
#include <grothkit/io/detail/text_file.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace grothkit::filecoin {
namespace detail {

/// In the order of their numbers, which start at 1.
inline constexpr std::pair<Kind, std::string_view> proof_kinds[] = {{Kind::porep, "POREP_SEAL_COMMIT"},
                                                                    {Kind::update, "SNAP_DEALS_UPDATE"},
                                                                    {Kind::window, "WINDOW_POST_PARTITION"},
                                                                    {Kind::winning, "WINNING_POST"}};

inline constexpr std::pair<std::string_view, std::uint64_t Request::*> number_fields[] = {
    {"sectorSize", &Request::sector_size},
    {"registeredProof", &Request::registered_proof},
    {"sectorNumber", &Request::sector_number},
    {"minerId", &Request::miner_id}};

inline constexpr std::pair<std::string_view, std::string Request::*> bytes_fields[] = {
    {"randomness", &Request::randomness},
    {"commROld", &Request::comm_r_old},
    {"commRNew", &Request::comm_r_new},
    {"commDNew", &Request::comm_d_new},
    {"vanillaProof", &Request::vanilla_proof}};

/// A field may also have the name that the .proto file gives it, such as miner_id.
inline std::string camel_case(std::string_view name) {
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool joins = name[i] == '_' && i + 1 < name.size() && name[i + 1] >= 'a' && name[i + 1] <= 'z';
    result += joins ? static_cast<char>(name[++i] - 'a' + 'A') : name[i];
  }
  return result;
}

/// Protobuf writes an integer as a number or as a string.
template <std::unsigned_integral T>
void read_integer(JsonReader& in, T& out) {
  if (in.node().type == Json::Type::text) {
    const char* const end = in.text().data() + in.text().size();
    const std::from_chars_result result = std::from_chars(in.text().data(), end, out);
    if (result.ec == std::errc{} && result.ptr == end) return;
  }
  in.value(out);
}

inline Kind read_proof_kind(const JsonReader& in) {
  for (std::size_t i = 0; i < std::size(proof_kinds); ++i) {
    if (in.node().text == proof_kinds[i].second || in.node().number == i + 1) return proof_kinds[i].first;
  }
  in.fail("must be POREP_SEAL_COMMIT, SNAP_DEALS_UPDATE, WINDOW_POST_PARTITION or WINNING_POST");
}

/// Whether the request has a field of that name, into which the reader's present value then goes.
inline bool read_field(JsonReader& in, std::string_view name, Request& request, const Workers& workers) {
  const auto named = [&](const auto& field) { return field.first == name; };
  if (const auto* number = std::ranges::find_if(number_fields, named); number != std::end(number_fields)) {
    read_integer(in, request.*number->second);
  } else if (const auto* bytes = std::ranges::find_if(bytes_fields, named); bytes != std::end(bytes_fields)) {
    request.*bytes->second = base64_text(in, workers);
  } else if (name == "vanillaProofs") {
    const std::vector<Json>& items = in.node().items;
    if (in.node().type != Json::Type::list) in.fail("must be a list");
    request.vanilla_proofs.resize(items.size());
    workers.for_each(items.size(), [&](std::size_t i) {
      request.vanilla_proofs[i] = base64_text({items[i], fmt::format("vanilla proof {}", i)}, workers);
    });
  } else if (name == "partitionIndex") {
    read_integer(in, request.partition_index);
  } else if (name == "proofKind") {
    request.kind = read_proof_kind(in);
  } else if (name == "requestId") {
    request.request_id = in.text();
  } else {
    return name == "priority";  // which only a queue would use
  }
  return true;
}

inline Request read_request(const Json& root, const Workers& workers) {
  JsonReader in{root, "the job"};
  if (root.find("proofKind") == nullptr && root.find("proof_kind") == nullptr)
    throw InputError("it is neither a Filecoin job, which has a proofKind, nor a C1 output or its wrapper");
  Request request;
  for (const Json& item : root.items) {
    const std::string name = camel_case(item.key);
    if (name != item.key && root.find(name) != nullptr) in.fail(fmt::format("has {} twice", printable(name)));
    bool known = true;
    if (item.type != Json::Type::null || name == "proofKind")
      in.member(item.key, [&] { known = read_field(in, name, request, workers); });
    if (!known) in.fail("has the unknown field " + grothkit::detail::excerpt(item.key));
  }
  return request;
}

inline Job job_of(Json root, const SectorOwner& owner, const Workers& workers) {
  if (is_c1(root)) {
    if (!owner.miner)
      throw InputError("a C1 output does not say which miner it is for; give its number (for the command, --miner)");
    return read_c1(root, *owner.miner, owner.sector, workers);
  }
  const Request request = read_request(std::exchange(root, {}), workers);
  if (owner.miner.value_or(request.miner_id) != request.miner_id ||
      owner.sector.value_or(request.sector_number) != request.sector_number)
    throw InputError(fmt::format("the job names miner {} and sector {} itself, and others were given", request.miner_id,
                                 request.sector_number));
  return decode(request, workers);
}

}  // namespace detail

// NOLINTBEGIN(misc-definitions-in-headers): inline, or compiled by one file
GROTHKIT_FILECOIN_FUNCTION Job read_job(const InputFile& file, const SectorOwner& owner, const Workers& workers) {
  if (file.size() > longest_job)
    file.fail(fmt::format("it has {}, and a job may have {}", format_bytes(file.size()), format_bytes(longest_job)));
  try {
    detail::Json root = detail::parse_json(grothkit::detail::read_text(file), "the file");
    return detail::job_of(std::move(root), owner, workers);
  } catch (const InputError& error) {
    file.fail(error.what());
  }
}

GROTHKIT_FILECOIN_FUNCTION std::string to_json(const Request& request) {
  std::string text = "{\n  \"requestId\": " + boost::json::serialize(boost::json::string_view{request.request_id});
  const auto add = [&](std::string_view name, const auto& value) {
    fmt::format_to(std::back_inserter(text), ",\n  \"{}\": \"{}\"", name, value);
  };
  for (const auto& [kind, name] : detail::proof_kinds) {
    if (kind == request.kind) add("proofKind", name);
  }
  for (const auto& [name, field] : detail::number_fields) add(name, request.*field);
  text += fmt::format(",\n  \"partitionIndex\": {}", request.partition_index);
  for (const auto& [name, field] : detail::bytes_fields) {
    if (!(request.*field).empty()) add(name, detail::to_base64(request.*field));
  }
  for (std::size_t i = 0; i < request.vanilla_proofs.size(); ++i)
    text.append(i == 0 ? ",\n  \"vanillaProofs\": [" : ",")
        .append("\n    \"" + detail::to_base64(request.vanilla_proofs[i]) + '"');
  return text.append(request.vanilla_proofs.empty() ? "" : "\n  ]").append("\n}\n");
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace grothkit::filecoin
