// What will go with the next message: selections and pasted images.
import type { Chip } from "../src/bridge";
import { button, fill, h, icon, iconButton } from "./dom";
import { call } from "./host";

/** The server would refuse a larger image, but only once the message is sent. */
const imageLimit = { kibibytes: 3750, types: ["image/png", "image/jpeg", "image/gif", "image/webp"] };

export class Chips {
  readonly element = h("div.chips", { role: "group", "aria-label": "Attachments" });
  private attached: Chip[] = [];
  private offered: string | undefined;

  add(...chips: Chip[]): void {
    const replaced = ({ label, attachment: { uri, image } }: Chip): boolean =>
      chips.some((chip) => chip.label === label && chip.attachment.uri === uri && chip.attachment.image === image);
    this.attached = [...this.attached.filter((chip) => !replaced(chip)), ...chips];
    this.draw();
  }

  /** Names the editor's selection, which one click attaches. */
  offer(label: string | undefined): void {
    if (label === this.offered) return;
    this.offered = label;
    this.draw();
  }

  get all(): Chip[] {
    return [...this.attached];
  }

  take(): Chip[] {
    const taken = this.attached.splice(0);
    this.draw();
    return taken;
  }

  async addImage(file: File): Promise<void> {
    if (!imageLimit.types.includes(file.type))
      throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image; name it with @ instead.`);
    if (file.size > imageLimit.kibibytes * 1024)
      throw new Error(`${file.name} is over ${imageLimit.kibibytes} KiB; crop it or scale it down.`);
    const reader = new FileReader();
    const url = await new Promise<string>((resolve, reject) => {
      reader.onload = () => {
        resolve(reader.result as string);
      };
      reader.onerror = () => {
        reject(new Error(`Cannot read ${file.name}.`));
      };
      reader.readAsDataURL(file);
    });
    this.add({ label: file.name, attachment: { image: { mime: file.type, data: url.slice(url.indexOf(",") + 1) } } });
  }

  private draw(): void {
    const { offered } = this;
    const offer =
      offered !== undefined &&
      !this.attached.some(({ label }) => label === offered) &&
      button("chip.offer", `Attach ${offered}`, () => call("attachSelection"), icon("add"), h("span", {}, offered));
    fill(this.element, ...this.attached.map((chip) => this.chip(chip)), offer);
  }

  private chip(chip: Chip): HTMLElement {
    const { image } = chip.attachment;
    const remove = iconButton("close", `Remove ${chip.label}`, () => {
      this.attached = this.attached.filter((other) => other !== chip);
      this.draw();
    });
    const picture = image ? h("img", { src: `data:${image.mime};base64,${image.data}`, alt: "" }) : icon("code");
    return h("span.chip", {}, picture, h("span", {}, chip.label), remove);
  }
}
