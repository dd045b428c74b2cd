// Drags a wedge down into a floor, where it slides instead of sinking. Then it lets a school swim.
#include <jostle/drag.h>
#include <jostle/dressing.h>
#include <jostle/school.h>

#include <cmath>
#include <iostream>

int main() {
  const jostle::Mesh floor({{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}}, {{0, 1, 2}, {0, 2, 3}});
  const jostle::Mesh wedge({{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                           {{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}});
  jostle::Scene scene;
  scene.add(floor);
  jostle::Matrix4 raised = jostle::kIdentity;
  raised[1][3] = 2;
  const std::array ids{scene.add(wedge, raised)};

  jostle::Drag drag(scene, ids);
  const jostle::DragResult result = drag.move({3, -5, 0});
  drag.finish();
  std::cout << std::lround(result.offset.x) << " across, " << std::lround(-result.offset.y) << " down\n";
  // Prints: 3 across, 2 down

  jostle::ScatterOptions pour;
  pour.count = 10;
  pour.centre = {0, 3, 0};
  const std::vector<jostle::ObjectId> heap = jostle::scatter(scene, std::array{wedge}, pour);
  std::cout << heap.size() << " poured, " << jostle::overlaps(scene).size() << " crossing\n";
  // Prints: 10 poured, 0 crossing

  jostle::SchoolSettings settings;
  settings.count = 50;
  jostle::School school(settings);
  std::cout << school.at(2).positions.size() << " fish\n";
  // Prints: 50 fish
}
