// Drags a wedge down into a floor, where it slides instead of sinking; then asks a school where it is.
#include <jostle/drag.h>
#include <jostle/scene.h>
#include <jostle/school.h>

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
  const jostle::Matrix4 now = scene.matrix(ids[0]);
  std::cout << "The wedge slid to x = " << now[0][3] << ", y = " << now[1][3] << ".\n";

  jostle::School school(jostle::SchoolSettings{});
  std::cout << "After 2 seconds the first fish is at x = " << school.at(2).positions[0].x << ".\n";
  return result.status == jostle::Status::kBlocked ? 0 : 1;
}
