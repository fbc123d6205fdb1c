// Makes a screenplay page editable line by line. Each edit goes to workspace_sync.js, and is shown as pending
// until the server sends a page that includes it. `data.html` is escaped; all other text is set as text.

const KIND_LABELS = { action: "Action", dialogue: "Dialogue", parenthetical: "Parenthetical", character: "Character", transition: "Transition" };
const FIELD_LABELS = { reword: ["This line"], add: ["What we see"], "add speech": ["Who speaks", "What they say"] };

function createElement(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

const createButton = (label, onclick) => createElement("button", { type: "button", onclick }, label);

// One instance for the tab, so that typed text and pending edits outlive a render.
class Editor {
  form = null; // the open form: {edit, fields, element, row}
  pendingEdits = [];
  editCount = 0;

  constructor() {
    addEventListener("lens-commit", () => this.commitForm());
    addEventListener("focusout", (event) => this.handleFocusOut(event));
    // Undo discards the text that is being typed, and leaves earlier edits alone.
    let isClickConsumed = false;
    addEventListener("pointerdown", ({ target }) => {
      isClickConsumed = Boolean(target.closest?.(".st-key-undo") && this.getFormChange());
      if (isClickConsumed) this.closeForm();
    }, true);
    addEventListener("click", (event) => {
      if (isClickConsumed) event.stopImmediatePropagation();
      isClickConsumed = false;
    }, true);
  }

  render(root, data) {
    const version = JSON.stringify(data);
    if (root === this.root && version === this.version) return;
    const hasFocus = this.root?.contains(document.activeElement), focusPosition = this.focusPosition;
    const form = this.form, activeField = form?.fields.indexOf(document.activeElement);
    const selection = [document.activeElement.selectionStart, document.activeElement.selectionEnd];
    Object.assign(this, { root, data, version });
    if (form && this.findPosition(form.edit) < 0) this.commitForm();
    const isFormKept = Boolean(this.form);
    this.closeForm();
    root.innerHTML = data.html;
    this.createRows();
    this.enableKeyboardNavigation();
    this.pendingEdits = this.pendingEdits.filter(({ id }) => !data.handledIds.includes(id));
    this.pendingEdits.forEach((edit) => this.markPending(edit));
    if (isFormKept) {
      this.openForm(form.edit.operation, this.findPosition(form.edit), form.fields.map(({ value }) => value));
      this.form.fields[activeField]?.focus();
      this.form.fields[activeField]?.setSelectionRange(...selection);
    } else if (hasFocus) {
      this.rows[focusPosition]?.focus({ preventScroll: true });
    }
  }

  // Moving the focus out of the editor saves. Switching to another window does not.
  handleFocusOut({ target, relatedTarget }) {
    if (!this.getFormChange() || !document.hasFocus()) return;
    if (this.root.contains(target) && !this.root.contains(relatedTarget)) this.commitForm(false);
  }

  // The index of the edit's line on the current page, or -1. It matches as `LineEdit.apply_to` does.
  findPosition({ target_id, scene, position, line, operation }) {
    if (target_id !== this.data.targetId || scene !== this.data.scene) return -1;
    const isMatch = (other) => (operation.startsWith("add") || operation === "set kind" ? other.origin === line.origin : JSON.stringify(other) === JSON.stringify(line));
    const matches = this.data.lines.flatMap((other, index) => (isMatch(other) ? [index] : []));
    return matches.sort((a, b) => Math.abs(a - position) - Math.abs(b - position))[0] ?? -1;
  }

  // `data.html` has a paragraph for each kept line. Rows for the other lines are inserted among them.
  createRows() {
    const { lines, speechEnds, uncertainPositions } = this.data;
    const paragraphs = [...this.root.querySelectorAll(".lens-page p:not(.folio)")];
    let previous = lines[0].kind === "heading" ? null : paragraphs.shift();
    let cue = null;
    this.rows = lines.map((line, position) => {
      if (line.kind === "character") cue = line;
      if (line.state === "kept") {
        const row = (previous = paragraphs.shift());
        Object.assign(row, { tabIndex: -1, role: "button", onclick: () => this.openForm("reword", position) });
        if (uncertainPositions.includes(position)) previous = this.markUncertain(row, position);
        return row;
      }
      const text = line.state === "struck" ? createElement("del", {}, line.text) : createElement("i", {}, `Off screen: ${line.text}`);
      const row = createElement("p", { className: `${line.kind} out` }, text);
      // A wholly struck speech has one button, on its dialogue.
      const isInStruckSpeech = line.kind === "parenthetical" && cue?.state === "struck" && speechEnds[position] > position;
      if (line.kind !== "character" && !isInStruckSpeech) row.append(" ", this.createAction("Put back", "put back", position));
      previous.after(row);
      return (previous = row);
    });
  }

  markUncertain(row, position) {
    const actions = [["Spoken", "dialogue"], ["Not spoken", "action"]].map(([label, kind]) => this.createAction(label, "set kind", position, kind));
    row.classList.add("uncertain");
    row.after(createElement("div", { className: "lens-kind-prompt" }, "Is this line spoken?", ...actions));
    return row.nextSibling;
  }

  createAction(label, operation, position, text = "") {
    return createButton(label, () => {
      // An action on the open line replaces its typed text. On another line, that text is saved first.
      this.form?.edit.position === position ? this.closeForm() : this.commitForm();
      this.submitEdit({ ...this.createEdit(operation, position), text });
    });
  }

  // The page is one tab stop, and the arrow keys move within it.
  enableKeyboardNavigation() {
    const editableRows = this.rows.filter((row) => row.role === "button");
    let tabStop = editableRows[0];
    if (tabStop) tabStop.tabIndex = 0;
    editableRows.forEach((row, index) => {
      row.onfocus = () => {
        tabStop.tabIndex = -1;
        (tabStop = row).tabIndex = 0;
        this.focusPosition = this.rows.indexOf(row);
      };
      row.onkeydown = (event) => {
        const nextIndex = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: editableRows.length - 1 }[event.key];
        if (nextIndex === undefined && event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        nextIndex === undefined ? row.click() : editableRows[nextIndex]?.focus();
      };
    });
  }

  createEdit(operation, position) {
    const { targetId, scene, lines } = this.data;
    return { target_id: targetId, scene, position, line: lines[position], operation };
  }

  submitEdit(fields) {
    // The server applies edits in the order of their IDs.
    const id = `${Date.now()}-${String(this.editCount++).padStart(6, "0")}-${Math.random().toString(36).slice(2, 8)}`;
    const edit = { id, text: "", speaker: "", ...fields };
    this.pendingEdits.push(edit);
    this.markPending(edit);
    dispatchEvent(new CustomEvent("lens-edit", { detail: edit }));
  }

  markPending(edit) {
    const position = this.findPosition(edit), row = this.rows[position];
    if (!row) return;
    if (edit.operation.startsWith("add")) {
      const paragraphs = edit.operation === "add" ? [["action", edit.text]] : [["character", edit.speaker], ["dialogue", edit.text]];
      const rows = paragraphs.map(([kind, text]) => createElement("p", { className: `${kind} pending` }, text));
      return this.rows[this.data.speechEnds[position]].after(...rows);
    }
    if (edit.operation === "reword") row.textContent = edit.text;
    if (edit.operation === "strike") row.replaceChildren(createElement("s", {}, edit.line.text));
    row.classList.add("pending");
    row.ariaDisabled = "true";
    for (const parent of [row, row.nextElementSibling?.closest(".lens-kind-prompt")]) {
      parent?.querySelectorAll("button").forEach((button) => (button.disabled = true));
    }
  }

  openForm(operation, position, values) {
    this.commitForm(false);
    const line = this.data.lines[position], isReword = operation === "reword";
    const row = this.rows[isReword ? position : this.data.speechEnds[position]];
    if (isReword && row.classList.contains("pending") && !values) return;
    const fields = FIELD_LABELS[operation].map((label, index) => {
      const value = values?.[index] ?? (isReword ? line.text : "");
      const field = createElement("textarea", { value, rows: 1, ariaLabel: label, placeholder: label, spellcheck: false });
      field.oninput = () => (field.style.height = `${field.scrollHeight}px`);
      return field;
    });
    const cancel = () => (this.closeForm(), row.focus());
    const toolbar = createElement("div", {}, createButton("Save", () => this.commitForm()), ...(isReword ? this.createTools(position) : []), createButton("Cancel", cancel));
    // Keeps the focus in the field. Safari does not focus a clicked button, so the form would seem to be left.
    toolbar.onmousedown = (event) => event.target.closest("select") || event.preventDefault();
    const kind = { reword: line.kind, add: "action", "add speech": "dialogue" }[operation];
    const element = createElement("div", { className: `lens-form ${kind}` }, ...fields, toolbar);
    element.onkeydown = (event) => {
      if (event.key === "Escape") cancel();
      if (event.key !== "Enter" || event.isComposing || !fields.includes(event.target)) return;
      event.preventDefault();
      const nextField = fields[fields.indexOf(event.target) + 1];
      nextField ? nextField.focus() : this.commitForm();
    };
    row.after(element);
    row.hidden = isReword;
    this.form = { edit: this.createEdit(operation, position), fields, element, row };
    fields.forEach((field) => field.oninput());
    fields[0].focus();
  }

  createTools(position) {
    const { kind } = this.data.lines[position];
    return [
      kind !== "heading" && this.createAction("Strike", "strike", position),
      kind === "action" && this.createAction("Off screen", "off screen", position),
      createButton("+ Action", () => this.openForm("add", position)),
      createButton("+ Speech", () => this.openForm("add speech", position)),
      kind !== "heading" && this.createKindSelector(position),
    ].filter(Boolean);
  }

  createKindSelector(position) {
    const options = Object.entries(KIND_LABELS).map(([value, label]) => createElement("option", { value }, label));
    const select = createElement("select", { ariaLabel: "Kind of line" }, ...options);
    select.value = this.data.lines[position].kind;
    select.onchange = () => {
      this.commitForm();
      this.submitEdit({ ...this.createEdit("set kind", position), text: select.value });
    };
    return select;
  }

  // The edit that the open form would submit, or null if nothing has been typed.
  getFormChange() {
    if (!this.form) return null;
    const { edit, fields } = this.form, [text, speaker = ""] = fields.map(({ value }) => value.toWellFormed()).reverse();
    const isChanged = edit.operation === "reword" ? text !== edit.line.text : text.trim();
    return isChanged ? { ...edit, text, speaker } : null;
  }

  commitForm(restoreFocus = true) {
    const edit = this.getFormChange();
    this.closeForm(restoreFocus);
    if (edit) this.submitEdit(edit);
  }

  closeForm(restoreFocus = true) {
    const form = this.form;
    if (!form) return;
    this.form = null;
    form.row.hidden = false;
    if (restoreFocus && form.element.contains(document.activeElement)) form.row.focus({ preventScroll: true });
    form.element.remove();
  }
}

export default function ({ data, parentElement }) {
  const editor = (window.lensEditor ??= new Editor()), root = parentElement.querySelector(".lens-editor");
  editor.render(root, data);
  // Streamlit also runs this cleanup when a later render has replaced this one.
  return () => root.isConnected || editor.root !== root || editor.commitForm(false);
}
