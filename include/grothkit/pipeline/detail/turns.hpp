#pragma once

#include <algorithm>
#include <grothkit/pipeline/detail/work.hpp>
#include <optional>

namespace grothkit::detail {

/// Gives turns to the highest priority that wants one, but to a lower one after `patience` turns in a row for others.
/// An urgent job is passed over only after so many urgent turns that others have waited through.
class Turns {
 public:
  explicit Turns(unsigned patience) : patience_(patience) {}

  /// The least goes first.
  unsigned rank(Priority priority) const {
    if (priority == Priority::urgent) return urgent_run_ < patience_ ? 0 : 4;
    if (priority == Priority::normal) return 2;
    return low_passed_ < patience_ ? 3 : 1;
  }

  std::optional<Priority> next(const ByPriority<bool>& wanted) const {
    std::optional<Priority> best;
    for (const Priority priority : by_urgency) {
      if (wanted[priority] && (!best || rank(priority) < rank(*best))) best = priority;
    }
    return best;
  }

  void take(Priority chosen, const ByPriority<bool>& wanted) {
    const bool others = wanted[Priority::low] || wanted[Priority::normal];
    urgent_run_ = chosen == Priority::urgent && others ? std::min(urgent_run_, patience_ - 1) + 1 : 0;
    if (chosen == Priority::low || !wanted[Priority::low]) {
      low_passed_ = 0;
    } else if (chosen == Priority::normal) {
      ++low_passed_;
    }
  }

 private:
  unsigned patience_, urgent_run_ = 0, low_passed_ = 0;
};

}  // namespace grothkit::detail
