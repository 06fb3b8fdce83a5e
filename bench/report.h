// Results as text, Markdown and SVG.
#pragma once

#include "results.h"

std::string progress_line(const Row &row, const std::vector<std::string> &libraries);
// Tables with aligned columns, which read well both in a terminal and as Markdown.
std::string case_table(const Results &results);
std::string library_table(const Results &results);
std::string summary(const Results &results);

std::string speed_chart(const Results &results);
std::string error_chart(const Results &results);
