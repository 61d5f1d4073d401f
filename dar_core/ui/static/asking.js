// The form that extracts a matrix from a language model. It can start only once its requests have been counted.

export class Asking {
  constructor(form, trigger) {
    this.form = form;
    this.button = name => form.querySelector(`[data-do=${name}]`);
    const values = () => Object.fromEntries([...form.querySelectorAll("[name]")].map(({name, type, value, checked}) =>
      [name, type === "checkbox" ? checked : type === "number" ? Number(value) : value]));
    form.onsubmit = event => { event.preventDefault(); trigger("extract", {form: values(), go: false}); };
    form.oninput = () => { this.button("extract").disabled = true; };
    this.button("extract").onclick = () => trigger("extract", {form: values(), go: true});
    this.button("halt").onclick = () => trigger("halt");
  }

  show({total, left, running}) {
    Object.assign(this.form.querySelector("progress"), {max: total, value: total - left, hidden: false});
    this.form.querySelector("[data-progress]").textContent =
      `${left} requests ${running ? "to go" : "to send"}. ${total - left} of ${total} answers are kept, and will not be asked for again.`;
    this.button("count").disabled = this.button("extract").disabled = running;
    this.button("halt").disabled = !running;
  }

  rest() {
    this.button("count").disabled = false;
    this.button("extract").disabled = this.button("halt").disabled = true;
  }
}
