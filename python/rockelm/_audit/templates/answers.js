"use strict";
// Shows the controls, keeps the answers in the browser, and saves them as a sheet.
// Every label in the sheet comes from the page, where it is already safe for a spreadsheet.
const review = document.querySelector(".rockelm-review");
const saving = review.querySelector(".saving");
const questions = [...review.querySelectorAll("fieldset")];
const storageKey = question => `rockelm ${review.dataset.review} ${question.dataset.row}`;
const otherOf = question => question.querySelector("select, [type=text]");
const choiceOf = question => question.querySelector("[type=radio]:checked").value;
let warning = "";

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    warning = " This browser will not keep them, so save before you leave.";
  }
}

function choose(question, choice) {
  for (const radio of question.querySelectorAll("[type=radio]")) radio.checked = radio.value === choice;
}

function answerTo(question) {
  const choice = choiceOf(question);
  if (choice !== "other") return question.dataset[choice] ?? "";
  return otherOf(question).validity.valid ? otherOf(question).value : "";
}

function showProgress() {
  for (const question of questions) question.classList.toggle("answered", answerTo(question) !== "");
  const count = questions.filter(answerTo).length;
  const unread = questions.find(each => choiceOf(each) === "other" && !otherOf(each).validity.valid);
  const advice = unread ? ` Write the value of row ${unread.dataset.name} like 1234.5.` : "";
  saving.querySelector("output").textContent = `${count} of ${questions.length} answered.${advice}${warning}`;
  saving.querySelector("button").disabled = count === 0 || Boolean(unread);
}

function saveSheet() {
  const isNumeric = !review.querySelector("select");
  // With a fourth decimal, nobody reads 1.524 as thousands.
  const target = text => (isNumeric ? text.replace(/\.\d{3}$/, "$&0") : text);
  const lines = [["row", "name", "given", "corrected", "fingerprint"]];
  for (const question of questions.filter(answerTo)) {
    const {row, name, given, fingerprint} = question.dataset;
    lines.push([row, name, target(given), target(answerTo(question)), fingerprint]);
  }
  const text = lines.map(cells => cells.map(cell => `"${cell.replaceAll('"', '""')}"`).join(",") + "\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...text], {type: "text/csv"}));
  link.download = "answers.csv";
  link.click();
}

for (const question of questions) {
  question.querySelector(".other").after(review.querySelector("template").content.cloneNode(true));
  withStorage(storage => {
    const [choice, other] = JSON.parse(storage.getItem(storageKey(question))) ?? ["", ""];
    choose(question, choice);
    otherOf(question).value = other;
  });
  question.addEventListener("input", event => {
    if (event.target === otherOf(question)) choose(question, "other");
    const state = JSON.stringify([choiceOf(question), otherOf(question).value]);
    withStorage(storage => storage.setItem(storageKey(question), state));
    showProgress();
  });
  question.hidden = false;
}
if (saving) {
  saving.querySelector("button").addEventListener("click", saveSheet);
  saving.hidden = false;
  showProgress();
}
