#pragma once

#include <string>
#include <vector>

namespace akin {

// Safe as the content of an element, or of an attribute in double quotes.
std::string EscapedHtml(const std::string& text);

struct Series {
  std::string name;
  // One for each x of the chart, or fewer.
  std::vector<double> values;
  bool has_line = true;
};

struct Chart {
  std::string x_label;
  std::string y_label;
  // Rising. If empty: 1, 2, 3 and so on.
  std::vector<double> xs;
  // Puts a tick at each of `xs`, on a logarithmic scale.
  bool is_sweep = false;
  std::vector<Series> series;
};

// An inline SVG with a legend. Series take their colours from the classes c0 to c9.
std::string ToHtml(const Chart& chart);

}  // namespace akin
