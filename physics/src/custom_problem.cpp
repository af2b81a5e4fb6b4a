#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>
#include <poynting/physics/internal/custom_problem.h>
#include <poynting/physics/internal/problem.h>

#include <cmath>

namespace poynting::physics {
namespace {

using data::Setting;

constexpr std::size_t max_fields = 16, max_residuals = 32, max_constants = 256, max_parts = 32;

std::vector<std::string> read_listed_names(const Setting& setting, std::size_t max_count,
                                           std::vector<std::string>& taken) {
  if (setting.items(max_count).empty()) setting.fail("must list at least one name");
  return read_names(setting, max_count, taken);
}

std::vector<Expression> from_code(const CodedResiduals& coded, const Vocabulary& vocabulary) {
  const auto parsed = [vocabulary](const std::string& text) {
    try {
      return Expression::parse(text, vocabulary);
    } catch (const InputError& error) {
      throw InputError(fmt::format("what TrainOptions::residuals asks for {}", error.what()));
    }
  };
  std::set<Symbol> symbols;
  Tensor column = ones({2, 1}, DType::float64);
  const Tensors trial = coded([&](const std::string& text) {
    const Expression formula = parsed(text);
    symbols.insert(formula.symbols().begin(), formula.symbols().end());
    return column;
  });
  std::vector<Expression> residuals;
  for (std::size_t i = 0; i < trial.size(); ++i) {
    if (trial[i].shape() != column.shape())
      throw InputError("TrainOptions::residuals must give columns, with a row for each point");
    residuals.emplace_back(symbols, [=](const Values& values) {
      const Tensors all = coded([&](const std::string& text) { return parsed(text)(values); });
      return cast(all.at(i), values.begin()->second.dtype());
    });
  }
  return residuals;
}

class Reader {
 public:
  Reader(const Setting& section, const CodedResiduals& coded) : section_(section) {
    read_vocabulary();
    for (const Setting& item : section["residuals"].items(max_residuals))
      problem.residuals.push_back(residual(item, inside_));
    if (coded) {
      for (Expression& each : from_code(coded, inside_))
        problem.residuals.push_back(std::move(each));
    }
    for (const Expression& each : problem.residuals) note(each);
    if (std::ssize(problem.residuals) < problem.field_count) {
      section["residuals"].fail(fmt::format("has {} formulas, which cannot fix {} fields",
                                            problem.residuals.size(), problem.field_count));
    }
    require_use(0, problem.field_count);
    read_initial();
    read_boundary();
    require_use(problem.field_count, problem.vocabulary.dependents);
  }

  CustomProblem problem;

 private:
  void read_vocabulary() {
    std::vector<std::string> taken{"t", "residuals", "shape"};
    Vocabulary& vocabulary = problem.vocabulary;
    std::vector<std::string>& variables = vocabulary.variables;
    variables = read_listed_names(section_["coordinates"], 3, taken);
    problem.dimensions = static_cast<int>(variables.size());
    std::vector<std::string> normals;
    for (const std::string& name : variables) normals.push_back(taken.emplace_back("n" + name));
    const Setting domain = section_["domain"];
    domain.allow_keys({"coord_min", "coord_max", "duration", "shape"});
    problem.domain = read_domain(domain, problem.dimensions);
    if (domain["shape"].given()) problem.shape = read_shape(domain["shape"]);
    if (domain["duration"].given()) {
      problem.duration = domain["duration"].number(data::Dimension::time, spans);
      variables.emplace_back("t");
    }
    vocabulary.coordinates = static_cast<int>(variables.size());
    fields_ = read_listed_names(section_["fields"], max_fields, taken);
    problem.field_count = static_cast<int>(fields_.size());
    variables.insert(variables.end(), fields_.begin(), fields_.end());
    problem.parameters = read_parameters(section_, taken);
    for (const Parameter& parameter : problem.parameters) variables.push_back(parameter.name);
    vocabulary.dependents = static_cast<int>(variables.size()) - vocabulary.coordinates;
    vocabulary.constants = read_constants(section_["constants"]);
    for (const auto& entry : vocabulary.constants) {
      const std::string& name = entry.first;
      if (name == "t" ||
          std::ranges::count(variables, name) + std::ranges::count(normals, name) > 0)
        section_["constants"][name].fail("has a name that is in use already");
    }
    inside_ = vocabulary;
    variables.insert(variables.end(), normals.begin(), normals.end());
  }

  [[nodiscard]] Solid read_shape(const Setting& setting) const {
    if (problem.dimensions == 1) setting.fail("needs two or three coordinates");
    return read_solid(setting, problem.dimensions);
  }

  [[nodiscard]] bool has_field(const Expression& formula) const {
    return std::ranges::any_of(formula.symbols(),
                               [&](const Symbol& s) { return problem.field_of(s).has_value(); });
  }

  Expression note(Expression formula) {
    for (const Symbol& symbol : formula.symbols()) used_.insert(symbol.variable);
    return formula;
  }

  Expression residual(const Setting& setting, const Vocabulary& vocabulary) {
    Expression formula = note(Expression::read(setting, vocabulary));
    if (!has_field(formula)) setting.fail("has no field in it");
    return formula;
  }

  Expression given_value(const Setting& setting) {
    if (!setting.given()) return Expression(0.0);
    // Parameters do not vary here, so a derivative needs none of theirs.
    Vocabulary vocabulary = inside_;
    vocabulary.dependents = problem.field_count;
    Expression formula = note(Expression::read(setting, vocabulary));
    if (has_field(formula)) setting.fail("must be a formula without fields");
    return formula;
  }

  void require_use(int first, int end) const {
    for (int i = first; i < end; ++i) {
      if (used_.contains(problem.field_variable(i))) continue;
      if (i < problem.field_count) section_["residuals"].fail("never uses the field " + fields_[i]);
      const Parameter& parameter = problem.parameters[i - problem.field_count];
      section_[parameter.role == Parameter::Role::swept ? "parameters" : "unknowns"][parameter.name]
          .fail("is in no formula");
    }
  }

  void read_initial() {
    std::vector<int> orders(problem.field_count);
    for (const Expression& formula : problem.residuals) {
      for (const Symbol& symbol : formula.symbols()) {
        if (const auto field = problem.field_of(symbol); field && problem.duration > 0)
          orders[*field] = std::max(orders[*field], symbol.orders[problem.dimensions]);
      }
    }
    if (std::ranges::max(orders) > 2)
      section_["residuals"].fail("goes past the second derivative by t; make a lower one a field");
    problem.initial.resize(problem.field_count);
    for (int order = 0; const std::string_view key : {"initial", "initial_rate"}) {
      section_[key].allow_keys({fields_.begin(), fields_.end()});
      for (int field = 0; field < problem.field_count; ++field) {
        const Setting setting = section_[key][fields_[field]];
        if (order < orders[field]) {
          problem.initial[field].push_back(given_value(setting));
        } else if (setting.given()) {
          setting.fail(fmt::format("has no effect, as no residual has diff({}, t{})",
                                   fields_[field], order == 0 ? "" : ", t"));
        }
      }
      ++order;
    }
  }

  void read_field_condition(const Setting& setting, int field, Condition& condition) {
    if (!setting.is_map()) {
      condition.values.emplace(field, given_value(setting));
      return;
    }
    setting.allow_keys({"dirichlet", "neumann", "robin"});
    if (setting.keys(3).empty()) setting.fail("needs dirichlet, neumann or robin");
    const Expression value(Symbol{problem.field_variable(field)});
    Expression slope(0.0);
    for (int axis = 0; axis < problem.dimensions; ++axis) {
      slope = slope + Expression(Symbol{problem.normal_variable(axis)}) *
                          value.derivative(axis, problem.vocabulary);
    }
    const auto on_boundary = [&](const Setting& formula) {
      return note(Expression::read(formula, problem.vocabulary));
    };
    if (setting["dirichlet"].given())
      condition.values.emplace(field, given_value(setting["dirichlet"]));
    if (setting["neumann"].given())
      condition.residuals.push_back(slope - on_boundary(setting["neumann"]));
    if (const Setting robin = setting["robin"]; robin.given()) {
      robin.allow_keys({"coefficient", "value"});
      const Expression left = slope + on_boundary(robin["coefficient"]) * value;
      condition.residuals.push_back(left - on_boundary(robin["value"]));
    }
  }

  Condition& read_condition(const Setting& setting, bool has_shape = false) {
    std::vector<std::string_view> keys(fields_.begin(), fields_.end());
    keys.emplace_back("residuals");
    if (has_shape) keys.emplace_back("shape");
    setting.allow_keys(keys);
    Condition& condition = problem.conditions.emplace_back(Condition{setting});
    if (has_shape) condition.shape = read_shape(setting["shape"]);
    for (int field = 0; field < problem.field_count; ++field) {
      if (setting[fields_[field]].given())
        read_field_condition(setting[fields_[field]], field, condition);
    }
    for (const Setting& item : setting["residuals"].items(max_residuals))
      condition.residuals.push_back(residual(item, problem.vocabulary));
    if (condition.values.empty() && condition.residuals.empty())
      setting.fail("needs a condition for a field, or residuals");
    return condition;
  }

  void read_boundary() {
    const Setting boundary = section_["boundary"];
    if (boundary.given() && !boundary.is_map()) {
      boundary.choice({"periodic"});
      std::fill_n(problem.is_periodic.begin(), problem.dimensions, true);
      return;
    }
    std::vector<std::string> keys;
    for (int face = 0; face < 2 * problem.dimensions; ++face)
      keys.push_back(problem.vocabulary.variables[face / 2] + (face % 2 == 0 ? "_min" : "_max"));
    keys.insert(keys.end(), {"parts", "rest"});
    boundary.allow_keys({keys.begin(), keys.end()});
    for (const Setting& item : boundary["parts"].items(max_parts)) read_condition(item, true);
    for (int face = 0; face < 2 * problem.dimensions; ++face) {
      const Setting setting = boundary[keys[face]];
      if (setting.given() && !setting.is_map()) {
        setting.choice({"periodic"});
        if (!boundary[keys[face ^ 1]].is("periodic"))
          setting.fail(fmt::format("and {} must both be periodic, or neither", keys[face ^ 1]));
        problem.is_periodic[face / 2] = true;
      } else if (setting.given()) {
        read_condition(setting).face = face;
      }
    }
    if (boundary["rest"].given()) read_condition(boundary["rest"]);
  }

  Setting section_;
  std::vector<std::string> fields_;
  /// Without the normal.
  Vocabulary inside_;
  std::set<int> used_;
};

}  // namespace

std::optional<int> CustomProblem::field_of(const Symbol& symbol) const {
  const int field = symbol.variable - vocabulary.coordinates;
  return field >= 0 && field < field_count ? std::optional(field) : std::nullopt;
}

bool CustomProblem::has_values(int field) const {
  const auto gives_it = [&](const Condition& condition) {
    return condition.values.contains(field);
  };
  return !initial[field].empty() || std::ranges::any_of(conditions, gives_it);
}

Vocabulary::Constants read_constants(const Setting& section) {
  Vocabulary vocabulary;
  for (const std::string& name : section.keys(max_constants)) {
    const Setting setting = section[name];
    if (!Expression::is_free_name(name)) setting.fail("has no name that a formula could use");
    const double value = Expression::read(setting, vocabulary).constant().value_or(0);
    if (!std::isfinite(value)) setting.fail(fmt::format("comes to {}", value));
    vocabulary.constants[name] = value;
  }
  return vocabulary.constants;
}

CustomProblem read_custom_problem(const Setting& section, const CodedResiduals& coded) {
  section.allow_keys({"equation", "coordinates", "fields", "constants", "residuals", "domain",
                      "initial", "initial_rate", "boundary", "parameters", "unknowns",
                      "observations"});
  section["equation"].choice({"custom"});
  return Reader(section, coded).problem;
}

}  // namespace poynting::physics
