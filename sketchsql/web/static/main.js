// Starts the page's parts.

import "./answers.js";
import "./browse.js";
import "./files.js";
import "./labels.js";
import "./questions.js";
import "./review.js";
import "./search.js";
import "./structure.js";
import "./symbols.js";
