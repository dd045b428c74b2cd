#include "core/tracks.h"

#include <utility>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

void append(Keys<Vec3>& keys, double time, Vec3 value) {
  keys.times.push_back(time);
  keys.values.push_back(value);
}

Vec3 valueAt(const Keys<Vec3>& keys, double time) {
  const auto next = static_cast<std::size_t>(std::upper_bound(keys.times.begin(), keys.times.end(), time) -
                                             keys.times.begin());
  if (next == 0 || next == keys.times.size()) return next == 0 ? keys.values.front() : keys.values.back();
  const double share = (time - keys.times[next - 1]) / (keys.times[next] - keys.times[next - 1]);
  return keys.values[next - 1] + (keys.values[next] - keys.values[next - 1]) * share;
}

/// An ASCII scene may round the last digits.
bool isSame(Vec3 a, Vec3 b) { return length(a - b) <= 1e-9 * (1 + length(b)); }

}  // namespace

Tracks Tracks::decode(std::span<const double> stored) {
  Tracks result;
  if (stored.empty()) return result;
  if (stored[0] > kVersion) throw InputError("this school was saved by a newer Jostle");
  std::size_t next = 0;
  const auto whole = [&](double least, double most) {
    if (next >= stored.size() || !(stored[next] >= least && stored[next] <= most) ||
        stored[next] != std::floor(stored[next])) {
      throw InputError("this school's sampled keys are damaged; choose Refresh Keys");
    }
    return static_cast<int>(stored[next++]);
  };
  whole(1, kVersion);
  while (next < stored.size()) {
    const auto kind = static_cast<TrackId::Kind>(whole(TrackId::kLeader, TrackId::kFishTarget));
    Keys<Vec3>& keys = result.tracks_[{kind, whole(0, 2e9)}];
    const int count = whole(1, (static_cast<double>(stored.size() - next) - 1) / 4);
    for (int k = 0; k < count; ++k, next += 4) {
      append(keys, stored[next], {stored[next + 1], stored[next + 2], stored[next + 3]});
    }
  }
  return result;
}

std::vector<double> Tracks::encode() const {
  std::vector<double> stored{kVersion};
  for (const auto& [id, keys] : tracks_) {
    stored.insert(stored.end(), {static_cast<double>(id.kind), static_cast<double>(id.index),
                                 static_cast<double>(keys.times.size())});
    for (std::size_t k = 0; k < keys.times.size(); ++k) {
      stored.insert(stored.end(), {keys.times[k], keys.values[k].x, keys.values[k].y, keys.values[k].z});
    }
  }
  return stored;
}

Keys<Vec3> Tracks::keysOr(TrackId id, Vec3 current) const {
  const auto found = tracks_.find(id);
  return found != tracks_.end() ? found->second : Keys<Vec3>{{0}, {current}};
}

Keys<Vec3> Tracks::leaderOr(Vec3 current) const {
  return keysOr({hasTake() ? TrackId::kTake : TrackId::kLeader}, current);
}

bool Tracks::agrees(TrackId id, double time, Vec3 value) const {
  const auto found = tracks_.find(id);
  if (found == tracks_.end()) return id.kind != TrackId::kLeader;
  const Keys<Vec3>& keys = found->second;
  const bool is_sampled = keys.times.size() == 1 || (time >= keys.times.front() && time <= keys.times.back());
  return !is_sampled || isSame(valueAt(keys, time), value);
}

void Tracks::sample(std::span<const TrackId> ids, double first, double last, double step,
                    const std::function<std::vector<Vec3>(double)>& read) {
  const double frames = std::ceil(std::max(0.0, last - first) / step) + 2;
  if (!(frames <= kMostFrames)) throw InputError("a school's animation can be at most a million frames long");
  std::vector<Keys<Vec3>> sampled(ids.size());
  for (int frame = 0; frame < static_cast<int>(frames); ++frame) {
    const double time = first + frame * step;
    const std::vector<Vec3> values = read(time);
    for (std::size_t k = 0; k < ids.size(); ++k) {
      Keys<Vec3>& keys = sampled[k];
      const std::size_t count = keys.times.size();
      if (count >= 2 && keys.values[count - 1] == values[k] && keys.values[count - 2] == values[k]) {
        keys.times.back() = time;  // a hold needs only its two ends
      } else {
        append(keys, time, values[k]);
      }
    }
  }

  const bool has_leader = std::find(ids.begin(), ids.end(), TrackId{}) != ids.end();
  std::erase_if(tracks_,
                [&](const auto& track) { return track.first.kind != TrackId::kTake || !has_leader; });
  for (std::size_t k = 0; k < ids.size(); ++k) {
    const Keys<Vec3>& keys = sampled[k];
    const bool is_leader = ids[k].kind == TrackId::kLeader;
    if (keys.times.size() > 2 || keys.values[0] != keys.values[1]) {
      tracks_[ids[k]] = keys;
      if (is_leader) clearTake();
    } else if (is_leader) {
      // Other still inputs follow their plugs at once. This one must not, or the first touch of the locator
      // during playback would move the whole past.
      tracks_[ids[k]] = {{0}, {keys.values[0]}};
    }
  }
}

bool Tracks::steer(double time, double step, Vec3 position) {
  const auto leader = tracks_.find({TrackId::kLeader});
  if (leader == tracks_.end() || leader->second.times.size() > 1) return false;
  const Keys<Vec3> old = leaderOr(position);
  if (isSame(old.values.back(), position)) return false;
  const double before = time - step;
  Keys<Vec3> take;
  for (std::size_t k = 0; hasTake() && k < old.times.size() && old.times[k] < time - step / 2; ++k) {
    append(take, old.times[k], old.values[k]);
  }
  if (take.times.empty() || take.times.back() < before - step / 2) append(take, before, valueAt(old, before));
  append(take, time, position);
  tracks_[{TrackId::kTake}] = std::move(take);
  return true;
}

bool KeyWatch::isDue(const Observation& now, const Tracks& tracks) {
  if (std::exchange(previous_, now) != now) return false;
  bool due = touched_ || now.ids != sampled_.ids || now.first != sampled_.first ||
             now.last != sampled_.last || now.step != sampled_.step;
  // A move that has not been keyed disagrees however often it is sampled, so each is tried only once.
  for (std::size_t k = 0; !due && now != sampled_ && k < now.ids.size(); ++k) {
    due = !tracks.agrees(now.ids[k], now.time, now.values[k]);
  }
  if (due) sampled_ = now;
  touched_ = false;
  return due;
}

}  // namespace jostle::maya
