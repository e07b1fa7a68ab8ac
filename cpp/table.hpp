// The columns of a model's table; see emofast/emotion/table.py.
#pragma once

namespace emofast {

enum Column { kValence, kArousal, kDominance, kNormWeight, kEnglish, kKnown, kLength, kScores };

}  // namespace emofast
