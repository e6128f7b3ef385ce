// Ties each marked passage to its card. The links work without this, only less smoothly.
const MARGIN = 16;
const essay = document.querySelector(".essay");
const aside = document.querySelector("aside");
const isSideBySide = () => getComputedStyle(aside).position === "sticky";
document.body.classList.add("scripted");

function choose(number) {
  document.querySelectorAll(".chosen").forEach((each) => each.classList.remove("chosen"));
  const card = document.getElementById(`card-${number}`);
  for (const each of [card, ...essay.querySelectorAll(`[data-card="${number}"]`)]) {
    each.classList.add("chosen");
  }
  card.open = true;
  return card;
}

// How far down its passage a height in the window is, from 0 to 1.
function depthInPassage(number, height) {
  const marks = [...essay.querySelectorAll(`[data-card="${number}"]`)];
  if (marks.length === 0) return 0;
  const { top } = marks[0].getBoundingClientRect();
  return Math.max(0, height - top) / (marks.at(-1).getBoundingClientRect().bottom - top);
}

// Beside the essay, the evidence comes level with the height in the window that was clicked.
function showCard(number, height) {
  const card = choose(number);
  const top = card.getBoundingClientRect().top;
  if (!isSideBySide()) {
    card.scrollIntoView();
  } else if (card.offsetHeight > innerHeight) {
    aside.scrollTop += top + depthInPassage(number, height) * card.offsetHeight - height;
  } else {
    aside.scrollTop += top - Math.min(height, innerHeight - card.offsetHeight - MARGIN);
    card.scrollIntoView({ block: "nearest" });
  }
  card.querySelector("summary").focus({ preventScroll: true });
}

function showPassage(number) {
  choose(number);
  const tag = document.getElementById(`passage-${number}`);
  tag.scrollIntoView({ block: "center" });
  tag.focus({ preventScroll: true });
}

const numberIn = (hash) => hash.split("-")[1];

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.tag, a.back");
  const mark = event.target.closest(".essay [data-card]");
  if (link) {
    event.preventDefault();
    if (link.matches(".back")) showPassage(numberIn(link.hash));
    else showCard(numberIn(link.hash), link.getBoundingClientRect().top);
  } else if (mark && getSelection().isCollapsed) {
    showCard(mark.dataset.card, event.clientY);
  }
});

// Pointing at a reworded word outlines its partner in the other text.
document.addEventListener("pointerover", ({ target }) => {
  document.querySelectorAll(".pointed").forEach((each) => each.classList.remove("pointed"));
  const partners = document.querySelectorAll(`[data-link="${target.dataset?.link}"]`);
  partners.forEach((each) => each.classList.add("pointed"));
});

// A decision loads the page again, and its address names the card to come back to.
addEventListener("load", () => {
  if (!/^#card-\d+$/.test(location.hash) || !document.querySelector(location.hash)) return;
  const number = numberIn(location.hash);
  const tag = document.getElementById(`passage-${number}`);
  if (tag && isSideBySide()) tag.scrollIntoView({ block: "center" });
  showCard(number, tag?.getBoundingClientRect().top ?? MARGIN);
});
