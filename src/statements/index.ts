export { cosineDistance, type Vector, vectorProblem } from "../model/fact/vectors.js";
export { compareTexts, type Verdict } from "./compare.js";
export { contradicts, type Entries } from "./contradicts.js";
export { keysOf } from "./keys.js";
export { type Statement, statementsOf } from "./statements.js";
export { DEFAULT_ZONES, judge, type Pair, type Zones } from "./zones.js";
