// A user's rules, each of which defines an operator by others. docs/onnx.md has their form.
#include <poynting/data/internal/config.h>

#include <charconv>
#include <set>

#include "onnx/call.h"
#include "onnx/survey.h"

namespace poynting::data::onnx {
namespace {

constexpr std::size_t most = 1000;

template <class T>
std::optional<T> number_in(const std::string& text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

/// ONNX tells 1 from 1.0, so these names, which its operators have for real numbers, are always so.
bool is_real(std::string_view name) {
  constexpr std::array<std::string_view, 10> names{"alpha", "beta",  "gamma", "epsilon", "momentum",
                                                   "bias",  "lambd", "ratio", "min",     "max"};
  return std::ranges::count(names, name) > 0;
}

Attribute attribute_of(const Setting& setting, bool must_be_real) {
  const bool is_list = setting.is_list();
  Attribute made;
  for (const Setting& item : is_list ? setting.items(most) : std::vector{setting}) {
    const std::string text = item.text();
    if (!is_list && text.find_first_of("0123456789-+.") != 0)
      return {.kind = Attribute::string, .text = text};
    made.numbers.push_back(item.number(Dimension::none));
    if (const auto whole = number_in<std::int64_t>(text)) made.whole.push_back(*whole);
  }
  if (must_be_real || made.whole.size() < made.numbers.size()) {
    made.whole.clear();
    made.kind = is_list ? Attribute::reals : Attribute::real;
  } else {
    made.kind = is_list ? Attribute::integers : Attribute::integer;
  }
  return made;
}

void set_type(Node& node, const std::string& full_type) {
  const std::size_t dot = full_type.rfind('.');
  node.domain = dot == std::string::npos ? "" : full_type.substr(0, dot);
  node.type = full_type.substr(dot + 1);
}

class Rule {
 public:
  Rule(const std::string& full_type, const Setting& setting, const Model& model, const Setting& all)
      : model_(model), all_(all) {
    setting.allow_keys({"inputs", "outputs", "attributes", "steps"});
    Node own;
    set_type(own, full_type);
    function = {own.domain, own.type, {}, {}, true};
    for (const Setting& item : setting["inputs"].items(most)) {
      function.body.inputs.push_back({item.text()});
      known_.insert(item.text());
    }
    if (known_.empty()) setting["inputs"].fail("must list the names of the operator's inputs");
    const Setting defaults = setting["attributes"];
    for (const std::string& name : defaults.keys(most))
      function.defaults[name] = attribute_of(defaults[name], is_real(name));
    for (const Setting& step : setting["steps"].items(most)) add_step(step);
    if (function.body.nodes.empty())
      setting["steps"].fail("must list the operators that it is made of");
    for (const Setting& item : setting["outputs"].items(most)) {
      if (!known_.contains(item.text())) item.fail("is made by no step");
      function.body.outputs.push_back({item.text()});
    }
    if (function.body.outputs.empty())
      function.body.outputs = {{function.body.nodes.back().outputs[0]}};
  }

  Function function;

 private:
  std::string add(Node node) {
    if (node.outputs.empty())
      node.outputs = {fmt::format("{}/{}", function.name, function.body.nodes.size())};
    return function.body.nodes.emplace_back(std::move(node)).outputs[0];
  }

  /// A list is int64, as axes and shapes are, and a number gets the type of the first input.
  std::string add_constant(const Attribute& value) {
    if (value.kind == Attribute::integers)
      return add({"Constant", {}, {}, {{"value_ints", value}}});
    const char* const key = value.kind == Attribute::integer ? "value_int"
                            : value.kind == Attribute::real  ? "value_float"
                                                             : "value_floats";
    const std::string number = add({"Constant", {}, {}, {{key, value}}});
    return add({"CastLike", {number, function.body.inputs[0].name}, {}});
  }

  [[nodiscard]] Attribute resolved(const Setting& setting, bool must_be_real) const {
    Attribute value = attribute_of(setting, must_be_real);
    if (const auto found = function.defaults.find(value.text); found != function.defaults.end())
      return {.kind = found->second.kind, .reference = found->first};
    return value;
  }

  void add_step(const Setting& step) {
    step.allow_keys({"op", "inputs", "output", "attributes"});
    Node node;
    const std::string type = step["op"].text();
    set_type(node, type);
    if (!operators().contains(type) && !model_.functions.contains(type) && !all_[type].given())
      step["op"].fail("is " + type + ", which is neither a supported operator nor a rule");
    for (const Setting& item : step["inputs"].items(most)) {
      if (!item.is_list() && (item.text().empty() || known_.contains(item.text()))) {
        node.inputs.push_back(item.text());
        continue;
      }
      const Attribute value = resolved(item, false);
      if (value.kind == Attribute::string)
        item.fail("is no input, number, attribute or earlier output");
      node.inputs.push_back(add_constant(value));
    }
    for (const std::string& name : step["attributes"].keys(most))
      node.attributes[name] = resolved(step["attributes"][name], is_real(name));
    if (step["output"].given()) {
      node.outputs = {step["output"].text()};
      if (!known_.insert(node.outputs[0]).second) step["output"].fail("is a name that is taken");
    }
    add(std::move(node));
  }

  const Model& model_;
  const Setting& all_;
  std::set<std::string> known_;
};

}  // namespace

void add_rules(Model& model, const std::filesystem::path& file) {
  const Setting root = Config::load(file, {}).root();
  for (const std::string& type : root.keys(most)) {
    if (model.functions.contains(type)) root[type].fail("is a function that the model has already");
    model.functions[type] = Rule(type, root[type], model, root).function;
  }
}

}  // namespace poynting::data::onnx
