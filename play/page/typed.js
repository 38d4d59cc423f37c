// The field for a typed board, and the server's account of whether it can be solved.

import { Latest } from "./api.js";
import { find, onPress, setEnabled, setText } from "./dom.js";

/** @typedef {import("./api.js").Facts} Facts */

/** At three bytes a character, this is still within the server's limit. */
const LONGEST_TEXT = 1300;

/** @param {(tiles: number[]) => void} play Starts a game on the typed board. */
export function setUpTypedBoard(play) {
  const field = find("typed", HTMLTextAreaElement);
  /** @type {Latest<Facts>} */
  const inspections = new Latest();

  /** @param {(tiles: number[]) => void} [use] Gets the board, if the text is one. */
  function inspect(use) {
    inspections.cancel();
    if (field.value.trim() === "") return show(null, "");
    if (field.value.length > LONGEST_TEXT) return show(null, "That is too long to be a board.");
    inspections.call("inspect", field.value, (answer) => {
      if ("error" in answer) return show(null, answer.error);
      show(answer, "");
      use?.(answer.tiles);
    });
  }

  /**
   * @param {Facts | null} facts
   * @param {string} error
   */
  function show(facts, error) {
    setText("typed-error", error.replace(/^line/, "Line"));
    field.ariaInvalid = String(error !== "");
    find("facts", HTMLElement).hidden = !facts;
    if (facts) explain(facts);
  }

  function edited() {
    setEnabled("use-typed", field.value.trim() !== "");
    inspect();
  }

  field.addEventListener("input", edited);
  onPress("use-typed", () => inspect(play));
  edited();
}

/** @param {Facts} facts */
function explain({ evenPermutation, distance, solvable, eightIsBlank }) {
  const notation = eightIsBlank ? "In this spelling, tiles count from 0 and 8 is the blank. " : "";
  const rule =
    "Each move flips both the permutation’s parity and that of the blank’s taxicab distance " +
    "from the bottom right corner. They agree on the finished picture, ";
  const conclusion = solvable ? "and they agree here too." : "but here they differ, and always will.";
  setText("parity", evenPermutation ? "even" : "odd");
  setText("distance", `${distance} (${distance % 2 === 0 ? "even" : "odd"})`);
  setText("verdict", solvable ? "solvable" : "not solvable").classList.toggle("solvable", solvable);
  setText("reason", notation + rule + conclusion);
}
