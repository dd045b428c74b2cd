#include "controls.h"

namespace jostle::python {

void bindControls(nb::module_& module) {
  using Spec = ControlSpec;
  using Words = std::tuple<std::string, std::string, std::string>;
  nb::class_<Spec>(module, "ControlSpec")
      .def_ro("name", &Spec::name)
      .def_ro("label", &Spec::label)
      .def_ro("group", &Spec::group)
      .def_ro("help", &Spec::help)
      .def_ro("initial", &Spec::initial)
      .def_ro("keyable", &Spec::keyable)
      .def_ro("optional", &Spec::optional)
      .def_ro("hosts", &Spec::hosts)
      .def("in_host", [](const Spec& spec, unsigned host) { return controlInHost(spec, ControlHosts(host)); })
      .def_prop_ro("kind", [](const Spec& spec) { return static_cast<int>(spec.kind); })
      .def_prop_ro("unit", [](const Spec& spec) { return static_cast<int>(spec.unit); })
      .def_prop_ro("limits", [](const Spec& spec) { return std::pair(spec.limits.least, spec.limits.most); })
      .def_prop_ro("slider", [](const Spec& spec) { return std::pair(spec.slider.least, spec.slider.most); })
      .def_prop_ro(
          "aliases",
          [](const Spec& spec) { return Words(spec.aliases.flag, spec.aliases.blender, spec.aliases.maya); })
      .def_prop_ro("choices", [](const Spec& spec) {
        std::vector<Words> choices;
        choices.reserve(spec.choices.size());
        for (const auto& [name, label, help] : spec.choices) choices.emplace_back(name, label, help);
        return choices;
      });
}

}  // namespace jostle::python
