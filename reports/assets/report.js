const entries = [...document.querySelectorAll(".entry")];
const texts = entries.map((entry) => entry.textContent.toLowerCase());

document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  entries.forEach((entry, i) => {
    entry.hidden = !words.every((word) => texts[i].includes(word));
  });
});
