#pragma once

// The paths of scopes, variables and constraints, for `Checker`.

#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/constraint_system.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Paths of names, each stored once. Node 0 is the empty path, and a parent comes before its children.
class NameTree {
 public:
  using Node = std::uint32_t;

  /// An empty name is its parent.
  Node child(Node parent, const Name& name) {
    if (name.text.empty() && !name.index) return parent;
    std::string label = printable(name.text);
    if (name.index) label += fmt::format("[{}]", *name.index);
    return labelled(parent, std::move(label));
  }

  /// Copies another tree under `parent`, and returns where each of its nodes went.
  std::vector<Node> graft(Node parent, const NameTree& other) {
    std::vector<Node> places{parent};
    for (Node node = 1; node < other.size(); ++node)
      places.push_back(labelled(places[other.parent(node)], other.keys_[node].second));
    return places;
  }

  std::size_t size() const noexcept { return keys_.size(); }
  Node parent(Node node) const { return keys_[node].first; }

  std::string path(Node node) const {
    std::string text = keys_[node].second;
    for (node = parent(node); node != 0; node = parent(node)) text.insert(0, keys_[node].second + '/');
    return text;
  }

 private:
  using Key = std::pair<Node, std::string>;

  Node labelled(Node parent, std::string label) {
    Key key{parent, std::move(label)};
    if (const auto found = nodes_.find(key); found != nodes_.end()) return found->second;
    keys_.push_back(key);
    return nodes_[std::move(key)] = static_cast<Node>(keys_.size() - 1);
  }

  std::vector<Key> keys_{Key{}};
  std::map<Key, Node> nodes_;
};

}  // namespace grothkit::detail
