#include "tally.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace jostle::soak {

std::set<std::string> faultsNamedBy(const std::string& name) {
  std::set<std::string> faults;
  std::istringstream names(name.substr(0, name.find('.')));
  for (std::string fault; std::getline(names, fault, '+');) faults.insert(fault);
  return faults;
}

KnownFaults::KnownFaults(std::istream& text) {
  if (!text) throw std::runtime_error("the list of known faults cannot be opened");
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    std::string kind;
    std::string name;
    if (!(words >> kind)) continue;
    words >> name;
    const bool is_named =
        std::count(kCheckNames.begin(), kCheckNames.end(), name.substr(0, name.find('.'))) > 0;
    if (is_named && kind == "case") {
      cases.insert(name);
    } else if (!is_named || kind != "rate" || !(words >> rates[name])) {
      throw std::runtime_error("the list of known faults has a line that is neither a case nor a rate: " +
                               line);
    }
  }
}

std::vector<Fault> Tally::add(const std::string& gesture, const Verdict& verdict) {
  ++gestures_;
  sum_.events += verdict.events;
  sum_.blocked += verdict.blocked;
  sum_.pushing += verdict.pushing;
  if (verdict.slowest_seconds >= sum_.slowest_seconds) slowest_ = gesture;
  sum_.slowest_seconds = std::max(sum_.slowest_seconds, verdict.slowest_seconds);
  for (std::size_t k = 0; k < sum_.checks.size(); ++k) sum_.checks[k] += verdict.checks[k];
  for (std::size_t k = 0; k < sum_.excuses.size(); ++k) sum_.excuses[k] += verdict.excuses[k];
  std::vector<Fault> unlisted;
  for (const Fault& fault : verdict.faults) {
    const bool is_listed = known_.cases.contains(caseName(fault.check, gesture));
    ++(is_listed ? listed_ : unlisted_)[static_cast<std::size_t>(fault.check)];
    if (!is_listed) unlisted.push_back(fault);
  }
  return unlisted;
}

/// What the known rate gives, and three standard deviations more.
std::int64_t Tally::mostUnlisted(std::string_view name) const {
  const auto rate = known_.rates.find(name);
  const double mean = rate == known_.rates.end() ? 0 : rate->second * static_cast<double>(gestures_) / 1000;
  return static_cast<std::int64_t>(std::ceil(mean + 3 * std::sqrt(mean)));
}

ExitStatus Tally::status() const {
  ExitStatus status = ExitStatus::kClean;
  for (std::size_t k = 0; k < unlisted_.size(); ++k) {
    if (unlisted_[k] > mostUnlisted(kCheckNames[k])) return ExitStatus::kWorse;
    if (unlisted_[k] > 0) status = ExitStatus::kAsBefore;
  }
  return status;
}

void Tally::print(std::ostream& out) const {
  const auto row = [&](std::string_view name, const auto&... cells) {
    out << std::left << std::setw(16) << name << std::right;
    ((out << std::setw(12) << cells), ...) << "\n";
  };
  out << sum_.events << " events (" << sum_.blocked << " blocked, " << sum_.pushing << " pushing) in "
      << gestures_ << " gestures. The slowest took " << 1000 * sum_.slowest_seconds << " ms, in " << slowest_
      << ".\n\n";
  row("check", "times run", "listed", "unlisted", "known limit");
  for (std::size_t k = 0; k < kCheckNames.size(); ++k)
    row(kCheckNames[k], sum_.checks[k], listed_[k], unlisted_[k], mostUnlisted(kCheckNames[k]));
  out << "\n";
  row("excuse", "times used");
  for (std::size_t k = 0; k < kExcuseNames.size(); ++k) row(kExcuseNames[k], sum_.excuses[k]);
}

}  // namespace jostle::soak
