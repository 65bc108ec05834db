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

  bool favours_urgent() const { return urgent_run_ < patience_; }

  std::optional<Priority> next(const ByPriority<bool>& wanted) const {
    const bool low = wanted[Priority::low], normal = wanted[Priority::normal];
    if (wanted[Priority::urgent] && (favours_urgent() || (!low && !normal))) return Priority::urgent;
    if (low && (!normal || low_passed_ >= patience_)) return Priority::low;
    return normal ? std::optional{Priority::normal} : std::nullopt;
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
