// Sums the verdicts of a run, and decides its exit status by the list of known faults.
#pragma once

#include <iosfwd>
#include <map>
#include <set>

#include "verdict.h"

namespace jostle::soak {

enum class ExitStatus {
  /// No fault, but for gestures that the list names one by one.
  kClean = 0,
  /// A kind of fault that the list lacks, or one that is more frequent than the list says.
  kWorse = 1,
  kBadInput = 2,
  /// There were other faults, but only of known kinds and at their known rates.
  kAsBefore = 3,
};

struct KnownFaults {
  /// Reads the lines of known.txt. Throws std::runtime_error for one that it does not understand.
  explicit KnownFaults(std::istream& text);

  /// Faulty gestures in a thousand, by the fault's name.
  std::map<std::string, double, std::less<>> rates;
  /// Each is a fault's name and a gesture's, as in "lift.30-4".
  std::set<std::string> cases;
};

class Tally {
 public:
  explicit Tally(KnownFaults known) : known_(std::move(known)) {}

  /// Returns the faults that the list does not name.
  std::vector<Fault> add(const std::string& gesture, const Verdict& verdict);

  [[nodiscard]] std::int64_t events() const { return sum_.events; }
  [[nodiscard]] std::int64_t unlisted(Check check) const {
    return unlisted_[static_cast<std::size_t>(check)];
  }
  [[nodiscard]] ExitStatus status() const;
  void print(std::ostream& out) const;

 private:
  [[nodiscard]] std::int64_t mostUnlisted(std::string_view name) const;

  KnownFaults known_;
  Verdict sum_;
  std::int64_t gestures_ = 0;
  std::string slowest_;
  std::array<std::int64_t, kCheckNames.size()> listed_{};
  std::array<std::int64_t, kCheckNames.size()> unlisted_{};
};

/// The name under which a fault is listed and saved.
inline std::string caseName(Check check, const std::string& gesture) {
  return std::string(nameOf(check)) + "." + gesture;
}

/// The faults that a name starts with, as "deeper" and "leave" in "deeper+leave.a-near-twin.soak".
std::set<std::string> faultsNamedBy(const std::string& name);

}  // namespace jostle::soak
