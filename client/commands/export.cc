#include <charconv>
#include <set>
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/commands/commands.h"
#include "client/commands/export_neighbours.h"
#include "client/commands/output.h"
#include "common/attribute_fields.h"
#include "common/files.h"
#include "common/role.h"
#include "common/table.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

using Values = google::protobuf::RepeatedField<float>;

std::string AttributeCell(const Attribute& attribute, const Value& value) {
  if (!attribute.is_number()) return CsvCell(value.text);
  if (attribute.type == Attribute::kSeconds && value.number)
    return absl::StrFormat("%.3f", *value.number);
  return value.ToString();
}

// These stand before the URI, and all others after it, so that no column ever moves.
constexpr std::array kLeading = {&kTitle, &kArtist, &kAlbum, &kGenre, &kPredictedGenre, &kYear};

// The columns after the path, of the header or of a row.
std::string CsvColumns(const std::function<std::string(const Attribute&)>& cell_of,
                       const std::string& start, const std::string& uri) {
  std::string line;
  for (const Attribute* attribute : kLeading) absl::StrAppend(&line, ",", cell_of(*attribute));
  absl::StrAppend(&line, ",", start, ",", cell_of(kDuration), ",", uri);
  for (const Attribute& attribute : kAttributes) {
    if (&attribute != &kDuration && std::ranges::count(kLeading, &attribute) == 0)
      absl::StrAppend(&line, ",", cell_of(attribute));
  }
  return line;
}

// With as many digits as give the same float back.
void AppendFloat(std::string* text, float value) {
  std::array<char, 32> digits{};
  text->append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

// The header needs them before the first row.
absl::StatusOr<std::set<std::string>> LabelNames(const Client& client, const v1::Filter& filter) {
  v1::ListTracksRequest request;
  *request.mutable_filter() = filter;
  v1::Criteria& only = *request.mutable_filter()->mutable_include();
  if (only.labels().empty()) {
    v1::LabelTest& test = *only.add_labels();
    test.set_name(kAnyLabel);
    test.set_any_value(true);
  }
  std::set<std::string> names;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    for (const v1::Track& track : page.tracks()) {
      for (const auto& [name, value] : track.labels()) names.insert(name);
    }
    return absl::OkStatus();
  }));
  return names;
}

std::string CsvHeader(const std::set<std::string>& labels, size_t dimensions) {
  std::string line = "id,path" + CsvColumns(&Attribute::name, "start_seconds", "uri");
  for (const std::string& name : labels) absl::StrAppend(&line, ",", CsvCell(kLabelHeading + name));
  for (size_t d = 0; d < dimensions; ++d) absl::StrAppend(&line, ",d", d);
  return line + "\r\n";
}

std::string CsvRow(const v1::Track& track, const std::set<std::string>& labels,
                   const Values& values) {
  const auto cell_of = [&](const Attribute& attribute) {
    return AttributeCell(attribute, FieldOf(track, attribute));
  };
  std::string line = absl::StrCat(
      track.id(), ",", CsvCell(DisplayName(track.uri())),
      CsvColumns(cell_of, absl::StrFormat("%.3f", track.start_seconds()), CsvCell(track.uri())));
  for (const std::string& name : labels)
    absl::StrAppend(&line, ",",
                    CsvCell(track.labels().contains(name) ? track.labels().at(name) : ""));
  for (const float value : values) AppendFloat(&(line += ','), value);
  return line + "\r\n";
}

std::string JsonLine(const v1::Track& track, const Values& values) {
  std::string json = ToJson(track);
  if (!values.empty())
    json.insert(json.size() - 1,
                ",\"descriptor\":[" + absl::StrJoin(values, ",", AppendFloat) + "]");
  return json + "\n";
}

// Of NumPy's format 1.0, always 128 bytes long, so that it can be written again with the count.
std::string NpyHeader(size_t rows, size_t cols) {
  const std::string fields =
      absl::StrFormat("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", rows, cols);
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + absl::StrFormat("%-117s\n", fields);
}

}  // namespace

absl::Status RunExport(const Client& client, const ExportOptions& options) {
  if (options.neighbour_count > 0) return ExportNeighbours(client, options);
  const bool is_npy = options.format == ExportFormat::kNpy;
  v1::ListTracksRequest request;
  *request.mutable_filter() = options.filter;
  size_t dimensions = 0;
  if (options.kind || is_npy || options.for_inner_product) {
    request.set_for_inner_product(options.for_inner_product);
    request.set_kind(options.kind.value_or(v1::DESCRIPTOR_DEFAULT));
    AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
    AKIN_ASSIGN_OR_RETURN(const Role role, RoleOfDescriptorKind(request.kind()));
    for (const v1::ModelInfo& model : info.models()) {
      if (model.role() == RoleName(role))
        dimensions = model.dimensions() + (options.for_inner_product ? 1 : 0);
    }
  }
  // Beside a matrix goes a table of its rows.
  const fs::path table_path =
      is_npy ? fs::path(options.file).replace_extension(".tracks.csv") : options.file;
  std::optional<AtomicFile> table;
  std::optional<AtomicFile> matrix;
  if (!table_path.empty()) table.emplace(table_path);
  if (is_npy) matrix.emplace(options.file).Append(NpyHeader(0, dimensions));
  const auto write = [&](const std::string& text) { table ? table->Append(text) : Print(text); };
  std::set<std::string> labels;
  if (options.format != ExportFormat::kJsonLines) {
    AKIN_ASSIGN_OR_RETURN(labels, LabelNames(client, options.filter));
    write(CsvHeader(labels, is_npy ? 0 : dimensions));
  }

  size_t rows = 0;
  absl::Status damage;
  const Values none;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    for (int i = 0; i < page.tracks_size(); ++i) {
      const v1::Track& track = page.tracks(i);
      const Values& values = i < page.descriptors_size() ? page.descriptors(i).values() : none;
      if (static_cast<size_t>(values.size()) != dimensions) {
        Remark(
            absl::StrCat("akin: track ", track.id(), " is left out: it has no usable descriptor"));
        damage = ReportedFailure();
        continue;
      }
      write(options.format == ExportFormat::kJsonLines
                ? JsonLine(track, values)
                : CsvRow(track, labels, is_npy ? none : values));
      if (is_npy)
        matrix->Append({reinterpret_cast<const char*>(values.data()), sizeof(float) * dimensions});
      ++rows;
    }
    return absl::OkStatus();
  }));
  if (is_npy) {
    matrix->OverwriteStart(NpyHeader(rows, dimensions));
    AKIN_RETURN_IF_ERROR(matrix->Commit());
  }
  if (table) AKIN_RETURN_IF_ERROR(table->Commit());
  Remark(absl::StrCat(Counted(rows, "track"), " exported",
                      is_npy ? "; the rows are listed in " + table_path.string() : ""));
  return damage;
}

}  // namespace akin
