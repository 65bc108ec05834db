#pragma once

// The order of priorities, and the rule that keeps the lower ones from starving.

#include <algorithm>
#include <grothkit/pipeline/detail/work.hpp>
#include <optional>

namespace grothkit::detail {

/// Gives turns to the highest priority that wants one, but to a lower one after `patience` turns in a row for others.
/// So after `patience` urgent turns that others have waited through, urgent ranks last for one turn. High does
/// the same for those below it, and after `patience` normal turns that a low task has waited through, low ranks before
/// normal for one turn.
class Turns {
 public:
  explicit Turns(unsigned patience) : patience_(patience) {}

  /// The priority with the least rank goes first.
  unsigned rank(Priority priority) const {
    if (priority == Priority::urgent) return urgent_run_ < patience_ ? 0 : 6;
    if (priority == Priority::high) return high_run_ < patience_ ? 1 : 5;
    if (priority == Priority::normal) return 3;
    return low_passed_ < patience_ ? 4 : 2;
  }

  std::optional<Priority> next(const ByPriority<bool>& wanted) const {
    std::optional<Priority> best;
    for (const Priority priority : by_urgency) {
      if (wanted[priority] && (!best || rank(priority) < rank(*best))) best = priority;
    }
    return best;
  }

  /// Notes that `chosen` had a turn while the priorities in `wanted` were waiting.
  void take(Priority chosen, const ByPriority<bool>& wanted) {
    const bool below_high = wanted[Priority::low] || wanted[Priority::normal];
    const bool others = below_high || wanted[Priority::high];
    if (chosen < Priority::high || !below_high) {
      high_run_ = 0;
    } else if (chosen == Priority::high) {
      high_run_ = std::min(high_run_, patience_ - 1) + 1;
    }
    urgent_run_ = chosen == Priority::urgent && others ? std::min(urgent_run_, patience_ - 1) + 1 : 0;
    if (chosen == Priority::low || !wanted[Priority::low]) {
      low_passed_ = 0;
    } else if (chosen == Priority::normal) {
      ++low_passed_;
    }
  }

 private:
  unsigned patience_, urgent_run_ = 0, high_run_ = 0, low_passed_ = 0;
};

}  // namespace grothkit::detail
