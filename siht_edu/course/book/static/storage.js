// What this book keeps in the reader's browser. All the books of one host, or of one disk, share
// the browser's store, so each key holds the folder of its book.
"use strict";

const storage = {
  prefix: `siht-edu:${decodeURIComponent(new URL("..", document.currentScript.src).pathname)}:`,
  sharedPrefix: "siht-edu:", // of release 0.2, whose books all used the same keys
  refused: new Map(), // what the browser would not store; it lasts as long as the page

  // Until this book has a value of its own, it sees the shared one. That is never changed, since
  // another book may still use it.
  read(key) {
    if (this.refused.has(key)) return this.refused.get(key);
    try {
      const own = localStorage.getItem(this.prefix + key);
      return JSON.parse(own ?? localStorage.getItem(this.sharedPrefix + key));
    } catch {
      return null;
    }
  },

  // Returns whether the browser stored it.
  write(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
      this.refused.delete(key);
      return true;
    } catch {
      this.refused.set(key, value);
      return false;
    }
  },

  // Gives this book a value of its own, so that no other book can change what it reads.
  claim(key, blank) {
    this.write(key, this.read(key) ?? blank);
  },

  // Calls `listener` whenever another tab may have written.
  watch(listener) {
    addEventListener("storage", ({ key }) => key?.startsWith(this.prefix) && listener());
    addEventListener("pageshow", ({ persisted }) => persisted && listener());
  },

  // The browser may refuse, or ask the reader; so this waits until there is something to keep.
  askToLast() {
    this.asked ??= navigator.storage?.persist?.().catch(() => false);
  },
};
