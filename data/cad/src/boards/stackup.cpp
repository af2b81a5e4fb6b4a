#include <fmt/format.h>
#include <poynting/data/internal/files.h>
#include <poynting/physics/internal/text.h>

#include <nlohmann/json.hpp>

#include "boards/formats.h"

namespace poynting::data::cad {
namespace {

/// Words in the types of the layers that the model leaves out.
constexpr std::array coatings{"mask", "silk", "paste", "legend", "finish", "coat"};

/// The first of these entries that a layer has, in any letter case, as text; empty if none.
std::string entry_of(const nlohmann::json& layer, std::initializer_list<std::string_view> names) {
  for (const auto& [key, value] : layer.items()) {
    if (std::ranges::count(names, lower_case(key)) > 0 && value.is_primitive() && !value.is_null())
      return value.is_string() ? value.get<std::string>() : value.dump();
  }
  return {};
}

}  // namespace

std::vector<StackLayer> read_stackup(const std::filesystem::path& file) {
  constexpr std::int64_t max_bytes = 1 << 20;
  nlohmann::json all;
  try {
    all = nlohmann::json::parse(read_text(file, max_bytes), nullptr, true, true);
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{}: is not JSON: {}", file.string(), error.what()));
  }
  const char* const key = all.contains("layers") ? "layers" : "MaterialStackup";
  if (!all.contains(key) || !all[key].is_array())
    throw InputError(file.string() +
                     ": has no list `layers` or `MaterialStackup`; give a `stackup`");
  std::vector<StackLayer> stackup;
  for (const nlohmann::json& layer : all[key]) {
    const std::string type = lower_case(trimmed(entry_of(layer, {"type"}))),
                      name = entry_of(layer, {"name"});
    if (std::ranges::any_of(coatings,
                            [&](const char* word) { return type.find(word) != type.npos; }))
      continue;
    if (type != "copper" && type != "core" && type != "prepreg" && type != "dielectric")
      throw InputError(fmt::format("{}: a layer has the type {}; make it copper, core or prepreg",
                                   file.string(), quoted_text(type)));
    const auto number = [&](std::string_view what, std::initializer_list<std::string_view> names) {
      const std::optional<double> value = number_in(entry_of(layer, names));
      if (!value)
        throw InputError(
            fmt::format("{}: the layer {} has no number for its {}; add it, or give a "
                        "`stackup`",
                        file.string(), quoted_text(name), what));
      return *value;
    };
    StackLayer& own = stackup.emplace_back();
    own.thickness = number("thickness in mm", {"thickness"}) * 1e-3;
    if (type == "copper") {
      own.name = name;
      continue;
    }
    own.laminate.emplace().permittivity = number("permittivity", {"epsilon", "dielectricconstant"});
    own.laminate->loss_tangent = number("loss tangent", {"losstangent"});
  }
  return stackup;
}

}  // namespace poynting::data::cad
