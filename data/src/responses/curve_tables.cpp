// Tables of curves: with a row for each design, a row for each frequency of each design, a column
// for each design, or a block for each.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/text.h>
#include <poynting/data/internal/units.h>

#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "responses/curves.h"
#include "responses/designs.h"
#include "responses/sheet.h"
#include "responses/traces.h"

namespace poynting::data {
namespace {

using enum CurvePart;

/// A parameter stays the same over a design's frequencies, so none of its values stands alone.
bool repeats_every_value(const Sheet::Block& block, std::size_t column) {
  std::map<std::string_view, int> counts;
  for (const Sheet::Row& row : block.rows) ++counts[row.cells[column]];
  return std::ranges::none_of(counts, [](const auto& entry) { return entry.second == 1; });
}

/// CST writes it beside each S-parameter.
bool is_reference_impedance(const CurveHeading& heading) {
  return lower_case(heading.channel).starts_with("ref_imp");
}

/// Of each column. `is_response` tells the curves from the parameters.
std::vector<CurveHeading> headings_of(const Sheet::Block& block, std::size_t axis) {
  std::vector<CurveHeading> headings(block.width());
  for (std::size_t i = 0; i < block.width(); ++i) {
    // Before the frequencies, "Phase [deg]" is a parameter.
    const CurveHeading heading = curve_heading(block.headings[i]);
    if (i > axis || heading.is_scattering) headings[i] = heading;
  }
  const bool has_known = std::ranges::any_of(headings, &CurveHeading::is_response);
  for (std::size_t i = axis + 1; i < block.width(); ++i) {
    CurveHeading& heading = headings[i];
    const bool is_bare_angle = heading.channel.empty() && heading.part >= degrees;
    if (heading.is_response && !is_bare_angle) continue;
    heading.is_response = !has_known || (!names_index(block.headings[i]) && !is_text(block, i) &&
                                         !repeats_every_value(block, i));
    if (is_bare_angle) heading.channel = headings[i - 1].channel;
  }
  return headings;
}

class CurveTable {
 public:
  CurveTable(const ResponseFiles& files, const Designs* designs, std::vector<std::string>& notes)
      : files_(files),
        given_(designs),
        count_(designs != nullptr ? designs->values.size(0) : 0),
        notes_(notes),
        sheet_(files.labels) {}

  Labels read() {
    Labels labels;
    if (const Sheet::Block& first = sheet_.blocks[0];
        std::ranges::none_of(first.headings, names_frequency)) {
      labels = read_rows_of_designs(first);
    } else {
      for (const Sheet::Block& block : sheet_.blocks) read_block(block);
      labels = gathered();
    }
    sheet_.check_marks();
    return labels;
  }

 private:
  struct Design {
    NamedValues parameters;
    std::map<std::string, Parts> channels;
  };

  /// The curves' columns have frequencies as their headings, or there is no header.
  Labels read_rows_of_designs(const Sheet::Block& given) {
    Sheet::Block block = given;
    if (block.headings.empty() && count_ > 0 && std::ssize(block.rows) == count_ + 1 &&
        files_.frequencies.empty()) {
      block.headings.assign(block.rows[0].cells.begin(), block.rows[0].cells.end());
      block.rows.erase(block.rows.begin());
    }
    std::vector<std::size_t> curves, others;
    for (std::size_t i = 0; i < block.width(); ++i)
      (!block.headings.empty() && parse_amount(block.headings[i]) ? curves : others).push_back(i);
    Labels labels{.layout = {.channels = {"curve"}, .unit = "dB"}};
    if (!curves.empty()) {
      labels.layout.frequencies = frequencies_in_header(block, curves);
    } else if (count_ > 0) {
      curves.swap(others);
      const auto is_point = [&](std::size_t i) {
        if (block.headings.empty()) return true;
        const std::string name = lower_case(parameter_heading(block.headings[i]).name);
        return !(i == 0 && names_index(name)) &&
               std::ranges::count(given_->names, name, lower_case) == 0;
      };
      const auto rest = std::ranges::stable_partition(curves, is_point);
      others.assign(rest.begin(), rest.end());
      curves.erase(rest.begin(), rest.end());
    }
    if (curves.size() < 2) {
      sheet_.refuse(block.line,
                    "the header must have a column of frequencies, such as \"Freq [GHz]\", or the "
                    "parameters' names and then the frequencies");
    }
    std::vector<double> values;
    for (const std::size_t i : curves) {
      const std::vector<double> column = sheet_.column(block, i);
      values.insert(values.end(), column.begin(), column.end());
    }
    labels.layout.shape = {std::ssize(curves)};
    labels.values =
        contiguous(transpose(Tensor(values, {std::ssize(curves), std::ssize(block.rows)})));
    if (const Designs own = designs_in(sheet_, block, others, files_.parameters, notes_).designs;
        own.values.defined())
      labels.designs = own;
    return labels;
  }

  /// Turns the columns round if their frequencies fall.
  std::vector<double> frequencies_in_header(const Sheet::Block& block,
                                            std::vector<std::size_t>& columns) {
    const auto amount_of = [&](std::size_t i) {
      return parse_amount(block.headings[i]).value_or(Amount());
    };
    const auto in_hertz = [&](std::size_t i, double unit) {
      return amount_of(i).number.value * amount_of(i).factor.value_or(unit);
    };
    if (in_hertz(columns.front(), 1) > in_hertz(columns.back(), 1)) std::ranges::reverse(columns);
    const Amount last = amount_of(columns.back());
    const double unit = last.factor ? 1 : assumed_unit(last.number.value, files_, notes_);
    std::vector<double> frequencies;
    for (const std::size_t i : columns) {
      const double frequency = in_hertz(i, unit);
      if (!std::isfinite(frequency) ||
          frequency <= (frequencies.empty() ? -1e-300 : frequencies.back())) {
        sheet_.refuse(
            block.line,
            fmt::format("with {} rows below it this line must hold frequencies in order, "
                        "but column {} is {}{}",
                        block.rows.size(), i + 1, quoted_text(block.headings[i]),
                        count_ > 0 ? "; is there one curve more than there are designs?" : ""));
      }
      frequencies.push_back(frequency);
    }
    return frequencies;
  }

  /// A block that has a column of frequencies.
  void read_block(const Sheet::Block& block) {
    const std::size_t axis =
        std::ranges::find_if(block.headings, names_frequency) - block.headings.begin();
    if (axis == block.headings.size())
      sheet_.refuse(block.line, "these rows have no header with a column of frequencies");
    std::vector<CurveHeading> headings = headings_of(block, axis);
    std::vector<std::size_t> curves, parameters;
    for (std::size_t i = 0; i < block.width(); ++i) {
      if (is_reference_impedance(headings[i])) {
        if (headings[i].part > real) continue;
        for (const double value : sheet_.column(block, i)) impedances_.insert(value);
      } else if (i != axis) {
        (headings[i].is_response ? curves : parameters).push_back(i);
      }
    }
    if (curves.empty()) sheet_.refuse(block.line, "no column follows that of the frequencies");
    const std::optional<double> unit = unit_of_frequency_heading(block.headings[axis]);
    const std::vector<double> frequencies = sheet_.column(
        block, axis,
        unit ? *unit : assumed_unit(std::ranges::max(sheet_.column(block, axis)), files_, notes_));
    const auto groups = rows_by_design(block, parameters);
    // Beside a table of designs, columns such as "run 1" and "S11 run 2" are the designs.
    const bool are_designs = groups.size() == 1 && sheet_.blocks.size() == 1 && count_ > 1 &&
                             headings[curves[0]].parameters.empty();
    for (const std::size_t i : curves) {
      if (are_designs && !headings[i].is_scattering) headings[i].channel = "curve";
      const std::vector<double> values = sheet_.column(block, i);
      for (const auto& [own, rows] : groups) {
        Trace trace{groups.size() > 1 ? block.rows[rows[0]].line : block.line};
        for (const std::size_t row : rows) {
          trace.frequencies.push_back(frequencies[row]);
          trace.values.push_back(values[row]);
        }
        NamedValues all = own;
        for (const NamedValues& more : {named_values(block.parameters), headings[i].parameters}) {
          for (const auto& entry : more) {
            if (std::ranges::count(all, entry) == 0) all.push_back(entry);
          }
        }
        add(std::move(all), headings[i], std::move(trace));
      }
    }
  }

  std::vector<std::pair<NamedValues, std::vector<std::size_t>>> rows_by_design(
      const Sheet::Block& block, const std::vector<std::size_t>& columns) {
    std::vector<NamedValues> keys(block.rows.size());
    for (const std::size_t i : columns) {
      if (is_text(block, i)) continue;
      const ParameterHeading heading = noted_heading(block.headings[i], notes_);
      const std::vector<double> values = sheet_.column(block, i, heading.factor);
      if (counts_designs(block.headings[i], values, files_.parameters, notes_)) continue;
      for (std::size_t row = 0; row < keys.size(); ++row)
        keys[row].emplace_back(heading.name, values[row]);
    }
    std::map<NamedValues, std::size_t> numbers;
    std::vector<std::pair<NamedValues, std::vector<std::size_t>>> groups;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const auto [entry, is_new] = numbers.try_emplace(keys[row], groups.size());
      if (is_new) groups.push_back({keys[row], {}});
      groups[entry->second].second.push_back(row);
    }
    // Besides a count of the rows, there may be one of the designs.
    for (std::size_t i = keys[0].size(); i-- > 0;) {
      std::vector<double> values;
      values.reserve(groups.size());
      for (const auto& group : groups) values.push_back(group.first[i].second);
      if (!counts_designs(keys[0][i].first, values, files_.parameters, notes_)) continue;
      for (auto& [own, rows] : groups) own.erase(own.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return groups;
  }

  /// The nth trace of a kind with these parameters belongs to the nth design that has them.
  void add(NamedValues parameters, const CurveHeading& heading, Trace trace) {
    const std::string channel = heading.channel.empty() ? "curve" : heading.channel;
    const std::size_t repeat = repeats_[{parameters, channel, heading.part}]++;
    const auto [entry, is_new] = numbers_.try_emplace({parameters, repeat}, designs_.size());
    if (is_new) designs_.push_back({std::move(parameters)});
    designs_[entry->second].channels[channel][heading.part] = std::move(trace);
  }

  [[nodiscard]] LabelLayout layout() const {
    const auto& channels = designs_[0].channels;
    LabelLayout layout{.is_long = true};
    layout.is_complex =
        std::ranges::all_of(channels, [](auto& own) { return is_complex(own.second); });
    const auto is_in_decibels = [](const auto& own) {
      return own.second.begin()->first <= decibels || is_complex(own.second);
    };
    if (!layout.is_complex && std::ranges::all_of(channels, is_in_decibels)) layout.unit = "dB";
    if (!layout.is_complex &&
        std::ranges::any_of(channels, [](auto& own) { return is_complex(own.second); }))
      notes_.emplace_back("Not every curve has a phase, so those that have one are taken in dB");
    const auto ports = static_cast<std::size_t>(std::lround(std::sqrt(channels.size())));
    layout.channels = scattering_names(ports);
    if (channels.size() == ports * ports &&
        std::ranges::all_of(layout.channels, [&](auto& name) { return channels.contains(name); })) {
      const bool is_stated = impedances_.size() == 1 && *impedances_.begin() > 0;
      if (layout.is_complex) layout.impedances.resize(ports, is_stated ? *impedances_.begin() : 50);
      if (impedances_.size() > 1)
        notes_.emplace_back("The reference impedance varies; Touchstone files will state 50 Ω");
      return layout;
    }
    layout.channels.clear();
    for (const auto& entry : channels) layout.channels.push_back(entry.first);
    return layout;
  }

  Labels gathered() {
    const LabelLayout common = layout();
    const auto kinds_of = [](const Design& design) {
      CurveKinds kinds;
      for (const auto& [name, parts] : design.channels) {
        for (const auto& part : parts) kinds.emplace(name, part.first);
      }
      return kinds;
    };
    const auto wanted = kinds_of(designs_[0]);
    std::vector<Sweep> sweeps;
    for (const Design& design : designs_) {
      const Trace& first = design.channels.begin()->second.begin()->second;
      Sweep& sweep = sweeps.emplace_back(Sweep{fmt::format("{}:{}", sheet_.file, first.line),
                                               design.parameters, first.frequencies});
      if (const CurveKinds kinds = kinds_of(design); kinds != wanted)
        sheet_.refuse(first.line, first_difference(kinds, wanted));
      for (const std::string& channel : common.channels) {
        for (const auto& [part, trace] : design.channels.at(channel)) {
          if (trace.frequencies != first.frequencies)
            sheet_.refuse(trace.line, fmt::format("the frequencies are not those of line {}, which "
                                                  "is of the same design",
                                                  first.line));
        }
        append_values(design.channels.at(channel), common.is_complex, sweep.values);
      }
    }
    Labels labels = on_one_grid(std::move(sweeps), common, notes_);
    labels.states_unit =
        std::ranges::any_of(wanted, [](auto& kind) { return kind.second != plain; });
    // CST lists every parameter of the project.
    if (labels.designs && !sheet_.blocks[0].parameters.empty() && files_.parameters.empty())
      labels.designs = without_constants(*labels.designs);
    return labels;
  }

  const ResponseFiles& files_;
  /// The designs of another file, and their number; or null and 0.
  const Designs* given_;
  std::int64_t count_;
  std::vector<std::string>& notes_;
  Sheet sheet_;
  std::vector<Design> designs_;
  std::set<double> impedances_;
  std::map<std::tuple<NamedValues, std::string, CurvePart>, std::size_t> repeats_;
  std::map<std::pair<NamedValues, std::size_t>, std::size_t> numbers_;
};

}  // namespace

Labels read_curve_table(const ResponseFiles& files, const Designs* designs,
                        std::vector<std::string>& notes) {
  return CurveTable(files, designs, notes).read();
}

}  // namespace poynting::data
