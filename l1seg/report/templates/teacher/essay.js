// Ties each marked passage to its card. The links work without this, only less smoothly.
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

// Beside the essay, the card comes level with what was clicked, and the essay stays where it is.
function showCard(number, from) {
  const card = choose(number);
  if (isSideBySide()) {
    const lowest = Math.max(16, innerHeight - card.offsetHeight - 16);
    const level = Math.min(from.getBoundingClientRect().top, lowest);
    aside.scrollTop += card.getBoundingClientRect().top - level;
  }
  card.scrollIntoView({ block: isSideBySide() ? "nearest" : "start" });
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
    (link.matches(".back") ? showPassage : showCard)(numberIn(link.hash), link);
  } else if (mark && getSelection().isCollapsed) {
    showCard(mark.dataset.card, mark);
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
  showCard(number, tag ?? aside);
});
