// Every page works without this file. It adds dropping a file, and following work with no reload.

function acceptDrops({ repair, batch }) {
  const { document: text, file } = repair.elements;
  const hint = text.placeholder;
  const showChoice = () => {
    text.placeholder = file.files.length ? `${file.files[0].name} is ready to repair.` : hint;
    text.required = !file.files.length;
  };
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

  addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    repair.classList.add("dropping");
  });
  addEventListener("dragleave", () => repair.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    repair.classList.remove("dropping");
    // The file is sent as it is: a textarea would change its line ends.
    const [dropped] = event.dataTransfer.files;
    const form = /\.(jsonl|ndjson)$/i.test(dropped.name) ? batch : repair;
    const one = new DataTransfer();
    one.items.add(dropped);
    form.elements.file.files = one.files;
    form.elements.file.dispatchEvent(new Event("change"));
    form.querySelector("button").focus();
  });
  file.addEventListener("change", () => {
    if (file.files.length) text.value = "";
    showChoice();
  });
  text.addEventListener("input", () => {
    file.value = "";
    showChoice();
  });
  addEventListener("pageshow", showChoice);
}

async function follow() {
  let shown = document.querySelector("main").innerHTML;
  while (document.querySelector("main [data-live]")) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const answer = await fetch(location.href).catch(() => null);
    // The work outlives a restart of the server, so the page does too.
    if (!answer || answer.status >= 500) continue;
    const page = new DOMParser().parseFromString(await answer.text().catch(() => ""), "text/html");
    const fresh = page.querySelector("main");
    if (!fresh || fresh.innerHTML === shown) continue;
    shown = fresh.innerHTML;
    document.querySelector("main").replaceWith(fresh);
    document.title = page.title;
  }
}

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
if (document.forms.repair) acceptDrops(document.forms);
follow();
