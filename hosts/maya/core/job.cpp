#include "core/job.h"

#include <algorithm>

#include "core/algebra.h"
#include "core/paths.h"

namespace jostle::maya {
namespace {

/// Maya makes about this many instances between two looks at the Escape key.
constexpr std::size_t kInstancesAtOnce = 250;

std::string_view withoutBar(std::string_view name) { return name.substr(name.starts_with('|') ? 1 : 0); }

/// Maya would change any other name, and the job could then not be found again.
bool isPlainName(std::string_view name) {
  if (name.ends_with('#')) name.remove_suffix(1);
  const auto isFigure = [](char letter) { return letter >= '0' && letter <= '9'; };
  return !name.empty() && !isFigure(name[0]) && std::all_of(name.begin(), name.end(), [&](char letter) {
    return isFigure(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
  });
}

}  // namespace

Path findJob(Host& host, const std::string& name) {
  Path job = name.ends_with('#') ? Path() : host.find(name);
  if (job.empty() && !isPlainName(withoutBar(name)))
    throw InputError("there is no group called \"" + name + "\", and a new one cannot have that name");
  if (!job.empty() && !host.isGroup(job))
    throw InputError(nameOf(job) + " is not a plain group, so it cannot hold a job's props");
  return job;
}

Path openJob(Host& host, const std::string& name, Edit& edit) {
  const Path job = findJob(host, name);
  return job.empty() ? edit.adopt(host.addGroup(std::string(withoutBar(name)), {}, true)) : job;
}

void plant(Host& host, const Path& source, std::span<const Matrix4> frames, const Path& job, Edit& edit,
           const Progress& progress) {
  for (std::size_t first = 0; first < frames.size(); first += kInstancesAtOnce) {
    if (progress && !progress(static_cast<double>(first) / static_cast<double>(frames.size())))
      throw Cancelled();
    edit.pourInto(host, source, job, std::min(kInstancesAtOnce, frames.size() - first),
                  [&](const Mover& copy, std::size_t k) { return copy.solve(frames[first + k]); });
  }
}

void plantAll(Host& host, std::span<const Mover> sources, std::span<const std::vector<Matrix4>> motions,
              const Path& job, Edit& edit, const Progress& progress) {
  const double share = 1 / static_cast<double>(sources.size());
  for (std::size_t k = 0; k < sources.size(); ++k) {
    std::vector<Matrix4> frames;
    for (const Matrix4& motion : motions[k]) frames.push_back(motion * sources[k].frame());
    const double done = static_cast<double>(k) * share;
    plant(host, sources[k].node().path, frames, job, edit, stageOf(progress, done, done + share));
  }
}

Progress stageOf(const Progress& whole, double from, double to) {
  if (!whole) return {};
  return [=](double share) { return whole(from + (to - from) * share); };
}

}  // namespace jostle::maya
