"use strict";
// Filters the list of cases. Without scripts the page shows them all.
{
  const [words, kind, tag, matches] = ["words", "kind", "tag", "matches"].map((id) => document.getElementById(id));
  const cases = [...document.querySelectorAll("#cases > .case")].map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
    kinds: ["", ...element.dataset.kinds.split(" ")],
    tags: ["", ...[...element.querySelectorAll(".tag")].map((chip) => chip.textContent)],
  }));

  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    for (const { element, text, kinds, tags } of cases) {
      element.hidden = !(kinds.includes(kind.value) && tags.includes(tag.value) && wanted.every((word) => text.includes(word)));
    }
    matches.value = `${cases.filter(({ element }) => !element.hidden).length} of ${cases.length}`;
  };

  const bar = document.querySelector("search");
  bar.addEventListener("input", filter);
  bar.hidden = false;
  filter();

  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== words && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      words.focus();
    }
  });
}
