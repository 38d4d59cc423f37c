// Ties the buttons and keys to the game, and shows its state.

import { BoardView } from "./board.js";
import { find, onPress, setEnabled, setText } from "./dom.js";
import { Game } from "./game.js";
import { setUpPicture } from "./picture.js";
import { setUpTypedBoard } from "./typed.js";

const game = new Game(draw);
const board = new BoardView(game);
const twoClicks = find("two-clicks", HTMLInputElement);
const sideButtons = [...document.querySelectorAll("button")].filter((button) => button.dataset.side);
const searchButtons = [...document.querySelectorAll("button")].filter((button) => button.dataset.search);

/** @type {Record<string, () => void>} */
const KEYS = {
  arrowup: () => game.slide(game.cellSliding(-1, 0)),
  arrowdown: () => game.slide(game.cellSliding(1, 0)),
  arrowleft: () => game.slide(game.cellSliding(0, -1)),
  arrowright: () => game.slide(game.cellSliding(0, 1)),
  s: () => game.solve(),
  p: playOrPause,
  ",": () => game.step(-1),
  ".": () => game.step(1),
  escape: () => game.stop(),
};

function playOrPause() {
  if (game.isPlaying) game.stop();
  else game.play();
}

function draw() {
  board.draw();
  setText("moves", String(game.moves));
  setText("status", status()).className = game.failure ? "failed" : game.isSolved ? "solved" : "";
  setText("solve", game.isSearching ? "Stop" : "Solve");
  setEnabled("solve", !game.isSolved);
  setEnabled("back", game.canStep(-1));
  setEnabled("pause", game.canStep(1));
  setEnabled("forward", game.canStep(1));
  find("pause", HTMLElement).ariaLabel = game.isPlaying ? "Pause" : "Play";
  find("searches", HTMLElement).hidden = game.side === 4;
  find("large-search", HTMLElement).hidden = game.side !== 4;
  for (const button of sideButtons) button.ariaPressed = String(Number(button.dataset.side) === game.side);
  for (const button of searchButtons) button.ariaPressed = String(button.dataset.search === game.search);
  drawRoute();
}

function status() {
  if (game.failure) return game.failure;
  if (game.isSolved) {
    if (game.moves === 0) return "This board is already solved.";
    const helped = game.solverMoves === game.moves ? " by the solver" : `, ${game.solverMoves} of them the solver’s`;
    return `Solved in ${countMoves(game.moves)}${game.solverMoves ? helped : ""}!`;
  }
  if (game.isSearching) return "Searching for a shortest solution…";
  if (game.solution) {
    const { path, step } = game.solution;
    const length = path.length - 1;
    return game.isPlaying ? `Playing a shortest solution: ${countMoves(length)}.` : `Paused at move ${step} of ${length}.`;
  }
  return twoClicks.checked ? "Pick a tile beside the gap, then the gap." : "Slide a tile into the gap.";
}

/** @param {number} moves */
function countMoves(moves) {
  return moves === 1 ? "1 move" : `${moves} moves`;
}

/** Shows the solution's text, with the move last played marked. */
function drawRoute() {
  const { text, step } = game.solution ?? { text: "", step: 0 };
  const title = game.side === 3 ? "The blank’s route, over cells 0 to 8:" : "The tiles to slide:";
  setText("route-title", text ? title : "Solve plays a shortest solution from here.");
  const parts = (text ? text.split(/(\d+)/) : []).map((part, at) => {
    // Numbers are at the odd places, between the punctuation.
    if (at % 2 === 0) return part;
    const move = (at + 1) / 2;
    const span = document.createElement("span");
    span.textContent = part;
    span.classList.toggle("done", move < step);
    if (move === step) span.ariaCurrent = "step";
    return span;
  });
  find("route", HTMLElement).replaceChildren(...parts);
}

onPress("solve", () => (game.isSearching ? game.stop() : game.solve()));
onPress("reshuffle", () => game.reshuffle(game.side || 3));
onPress("back", () => game.step(-1));
onPress("pause", playOrPause);
onPress("forward", () => game.step(1));
twoClicks.addEventListener("change", draw);
for (const button of sideButtons) {
  const side = Number(button.dataset.side);
  button.addEventListener("click", () => side !== game.side && game.reshuffle(side));
}
for (const button of searchButtons) {
  button.addEventListener("click", () => game.chooseSearch(String(button.dataset.search)));
}
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  const isForBrowser = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isForBrowser || event.target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  action();
});

setUpPicture();
setUpTypedBoard((tiles) => {
  game.start(tiles);
  find("board", HTMLElement).focus();
});
draw();
game.reshuffle(3);
