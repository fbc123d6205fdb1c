// Synchronizes this browser's IndexedDB with its workspace on the server (mpaa_core/app/storage/sync.py).
// The server encrypts every record except pending edits, which are encrypted here with a key from the server.

const DATABASE_NAME = "mpaa-lens", CHANNEL_NAME = "mpaa-lens";
const ID_KEY = "workspace-id", EDIT_PREFIX = "edit:", VIEWS_PREFIX = "views:";
const LEGACY_PREFIX = "mpaa-lens:"; // format 1, in localStorage
const TAB_ID_KEY = "mpaa-lens-tab", ERASED_KEY = "mpaa-lens-erased"; // in sessionStorage
const REQUEST_TIMEOUT_MS = 120_000, MAX_RETRY_DELAY_MS = 2000, STATUS_DELAY_MS = 1200, NAVIGATION_TIMEOUT_MS = 2000;

const createId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(16).padStart(8, "0")).join("");
const decodeBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const encodeBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const isStateKey = (key) => key !== ID_KEY && !key.startsWith(EDIT_PREFIX) && !key.startsWith(LEGACY_PREFIX);

function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// Web Storage throws when the browser blocks site data.
function tryWebStorage(operation, fallback) {
  try {
    return operation();
  } catch {
    return fallback;
  }
}

class RecordStore {
  async transact(mode, operation) {
    if (!this.database) {
      const request = indexedDB.open(DATABASE_NAME, 1);
      request.onupgradeneeded = () => request.result.createObjectStore("records");
      const database = (this.database = await awaitRequest(request));
      database.onclose = database.onversionchange = () => (database.close(), (this.database = null));
    }
    const transaction = this.database.transaction("records", mode, { durability: "strict" });
    const completion = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const result = operation(transaction.objectStore("records")).catch((error) => {
      transaction.abort();
      throw error;
    });
    return (await Promise.all([result, completion]))[0];
  }

  // Returns the stored workspace ID, after storing `defaultId` if there is none.
  getOrCreateId(defaultId) {
    return this.transact("readwrite", async (store) => {
      const id = await awaitRequest(store.get(ID_KEY));
      if (!id) store.put(defaultId, ID_KEY);
      return id ?? defaultId;
    });
  }

  async listKeys() {
    const keys = await this.transact("readonly", (store) => awaitRequest(store.getAllKeys())).catch(() => []);
    const legacyKeys = tryWebStorage(() => Object.keys(localStorage), []).filter((key) => key.startsWith(LEGACY_PREFIX));
    return [...keys.filter((key) => key !== ID_KEY), ...legacyKeys];
  }

  async read(key) {
    if (key.startsWith(LEGACY_PREFIX)) return localStorage.getItem(key);
    return this.transact("readonly", (store) => awaitRequest(store.get(key)));
  }

  // Applies `changes` (a record, or null to delete, by key) atomically. Returns false and changes nothing if
  // the workspace was erased, or if `expectedKeys` is given and another tab has written since they were listed.
  async write(workspaceId, changes, expectedKeys) {
    const isWritten = await this.transact("readwrite", async (store) => {
      const [id, keys] = await Promise.all([store.get(ID_KEY), store.getAllKeys()].map(awaitRequest));
      if (id && id !== workspaceId) return false;
      if (expectedKeys && `${keys.filter(isStateKey)}` !== `${expectedKeys.filter(isStateKey)}`) return false;
      store.put(workspaceId, ID_KEY);
      for (const [key, record] of changes) record === null ? store.delete(key) : store.put(record, key);
      return true;
    });
    // A legacy record is deleted only after its replacement is committed.
    if (isWritten) this.deleteLegacyRecords([...changes.keys()]);
    return isWritten;
  }

  // A new ID makes other tabs' writes fail.
  async erase() {
    this.deleteLegacyRecords(await this.listKeys());
    await this.transact("readwrite", async (store) => (store.clear(), store.put(createId(), ID_KEY)));
  }

  deleteLegacyRecords(keys) {
    for (const key of keys) if (key.startsWith(LEGACY_PREFIX)) localStorage.removeItem(key);
  }
}

class WorkspaceSync {
  store = new RecordStore();
  channel = new BroadcastChannel(CHANNEL_NAME);
  app = document.querySelector('[data-testid="stApp"]');
  status = Object.assign(document.createElement("div"), { className: "lens-save-status", role: "alert", hidden: true });
  pendingEdits = []; // not yet confirmed by the server
  storedEditIds = new Set();
  unwritten = new Map(); // changes that IndexedDB rejected
  storedKeys = [];
  failureCount = 0;
  rerunBlockedUntil = 0;

  get isConnected() {
    return this.app.dataset.testConnectionState === "CONNECTED";
  }

  get isRunning() {
    return this.app.dataset.testScriptState !== "notRunning";
  }

  async start(path) {
    this.path = path;
    this.tabId = tryWebStorage(() => (sessionStorage[TAB_ID_KEY] ??= createId()), createId());
    const defaultId = createId();
    this.workspaceId = await this.store.getOrCreateId(defaultId).catch(() => defaultId);
    document.body.append(this.status);
    if (tryWebStorage(() => sessionStorage[ERASED_KEY] && delete sessionStorage[ERASED_KEY])) {
      this.confirmation = "Everything has been erased from this browser.";
      setTimeout(() => ((this.confirmation = ""), this.renderStatus()), 6000);
    }
    this.channel.onmessage = ({ data }) => (data === "erased" ? this.reload() : this.requestRerun());
    addEventListener("lens-edit", ({ detail }) => this.submitEdit(detail));
    addEventListener("beforeunload", (event) => this.handleUnload(event));
    // A rerun that is sent between a link's click and the server's answer would cancel the navigation.
    addEventListener("click", ({ target }) => {
      if (target.closest?.('a, [role="menuitem"]')) this.rerunBlockedUntil = Date.now() + NAVIGATION_TIMEOUT_MS;
    }, true);
    new MutationObserver((mutations) => this.handleAppChange(mutations)).observe(this.app, {
      attributeFilter: ["data-test-connection-state", "data-test-script-state"],
    });
    this.sendRerun();
    this.requestSync();
  }

  handleAppChange(mutations) {
    if (mutations.some(({ attributeName }) => attributeName === "data-test-connection-state") && this.isConnected) {
      // The session may be new, with no callbacks registered. Its buttons are disabled until it has run once.
      this.isReconnecting = true;
      this.failureCount = 0;
      this.request?.abort();
      this.sendRerun();
    } else if (this.isRunning) {
      this.rerunBlockedUntil = 0;
      this.isAwaitingRun = false;
    } else if (!this.isAwaitingRun) {
      this.isReconnecting = false;
    }
    this.requestSync();
    this.flushRerun();
  }

  sendRerun() {
    this.needsRerun = false;
    this.isAwaitingRun = true;
    // A run can start and end between two renders, in which case no state change is observed.
    clearTimeout(this.runTimer);
    this.runTimer = setTimeout(() => ((this.isAwaitingRun = false), this.handleAppChange([])), NAVIGATION_TIMEOUT_MS);
    this.setStateValue("identity", { workspaceId: this.workspaceId, tabId: this.tabId, nonce: createId() });
  }

  requestRerun() {
    this.needsRerun = true;
    this.flushRerun();
  }

  flushRerun() {
    clearTimeout(this.rerunTimer);
    const delay = this.rerunBlockedUntil - Date.now();
    if (this.needsRerun && delay > 0) this.rerunTimer = setTimeout(() => this.flushRerun(), delay);
    else if (this.needsRerun && this.isConnected && !this.isRunning) this.sendRerun();
    this.renderStatus();
  }

  async submitEdit(edit) {
    if (this.isReloading) return;
    this.pendingEdits.push(edit);
    this.requestSync();
    // WebCrypto needs HTTPS or localhost. Elsewhere a pending edit stays in memory, and `handleUnload` warns.
    if (!crypto.subtle || !this.editKey) return;
    const key = await crypto.subtle.importKey("raw", decodeBase64(this.editKey), "AES-GCM", false, ["encrypt"]);
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const ciphertext = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, new TextEncoder().encode(JSON.stringify(edit)));
    const changes = new Map([[EDIT_PREFIX + edit.id, encodeBase64([...iv, ...new Uint8Array(ciphertext)])]]);
    if (await this.store.write(this.workspaceId, changes).catch(() => false)) this.storedEditIds.add(edit.id);
    this.renderStatus();
  }

  get hasVolatileEdits() {
    return this.pendingEdits.some(({ id }) => !this.storedEditIds.has(id));
  }

  handleUnload(event) {
    if (this.isReloading) return;
    dispatchEvent(new Event("lens-commit")); // editor.js submits the line that is being typed
    if (this.hasVolatileEdits) navigator.sendBeacon(this.path, this.serializeRequest(this.storedKeys, this.pendingEdits));
    if (this.hasVolatileEdits || this.unwritten.size) event.preventDefault();
  }

  serializeRequest(keys, edits, records = {}) {
    return JSON.stringify({ workspace_id: this.workspaceId, stored_keys: keys, records, edits });
  }

  // Runs one sync at a time, and retries with backoff.
  async requestSync() {
    this.needsSync = true;
    if (this.isSyncing) return;
    this.isSyncing = true;
    clearTimeout(this.retryTimer);
    this.renderStatus();
    try {
      while (this.needsSync && !this.isReloading) {
        this.needsSync = false;
        await this.sync();
        this.failureCount = 0;
      }
    } catch {
      const delay = Math.min(25 * 1.5 ** this.failureCount++, MAX_RETRY_DELAY_MS);
      this.retryTimer = setTimeout(() => this.requestSync(), delay);
    }
    this.isSyncing = false;
    this.renderStatus();
  }

  async sync() {
    if ((await this.store.getOrCreateId(this.workspaceId).catch(() => this.workspaceId)) !== this.workspaceId) return this.reload();
    this.storedKeys = await this.store.listKeys();
    const keys = [...new Set([...this.storedKeys, ...this.unwritten.keys()])].filter((key) => this.unwritten.get(key) !== null);
    const edits = [...this.pendingEdits];
    let response = await this.post(keys, edits);
    for (const key of response.required_keys) {
      response = await this.post(keys, edits, { [key]: this.unwritten.get(key) ?? (await this.store.read(key)) });
    }
    if (response.is_erased) return this.erase();
    if (response.required_keys.length) throw new Error("The server restarted while it received the records.");
    this.editKey = response.edit_key;
    if (response.needs_rerun) this.requestRerun();
    const changes = new Map([...this.unwritten, ...Object.entries(response.put), ...response.delete.map((key) => [key, null])]);
    if (changes.size && !(await this.writeChanges(changes))) return (this.needsSync = true);
    this.pendingEdits = this.pendingEdits.filter((edit) => !edits.includes(edit));
    const changedKeys = [...Object.keys(response.put), ...response.delete].filter(isStateKey);
    if (changedKeys.some((key) => !key.startsWith(VIEWS_PREFIX)) && !this.unwritten.size) this.channel.postMessage("changed");
  }

  async post(keys, edits, records) {
    this.request = new AbortController();
    const signal = AbortSignal.any([this.request.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
    const response = await fetch(this.path, { method: "POST", body: this.serializeRequest(keys, edits, records), signal });
    // 404: no session has opened the workspace.
    if (response.status === 404 && !this.isRunning && !this.isAwaitingRun) this.requestRerun();
    if (!response.ok) throw new Error(`Sync failed with status ${response.status}.`);
    return response.json();
  }

  // Returns false if `changes` is outdated. Changes that IndexedDB rejects stay in memory, and are retried.
  async writeChanges(changes) {
    try {
      if (!(await this.store.write(this.workspaceId, changes, this.storedKeys))) return false;
      this.unwritten = new Map();
      this.persistence ??= navigator.storage?.persist?.();
    } catch {
      this.unwritten = new Map([...changes].filter(([key, record]) => record !== null || this.storedKeys.includes(key)));
    }
    return true;
  }

  async erase() {
    await this.store.erase().catch((error) => {
      if (this.storedKeys.length) throw error;
    });
    this.channel.postMessage("erased");
    this.reload();
  }

  // Discards everything that the page holds in memory.
  reload() {
    this.isReloading = true;
    tryWebStorage(() => (sessionStorage[ERASED_KEY] = "true"));
    location.reload();
  }

  getWarning() {
    const editCount = this.pendingEdits.length;
    if (this.unwritten.size) {
      return "Not saved: this browser’s storage is full or switched off, so a reload could lose your latest work. Download the workspace, on Home or Edit.";
    }
    if (editCount) {
      const advice = this.hasVolatileEdits ? "Keep this tab open." : "Nothing is lost.";
      return `Not saved yet: ${editCount} ${editCount > 1 ? "edits are" : "edit is"} waiting for MPAA Lens to answer. ${advice}`;
    }
    if (!this.isConnected) return "MPAA Lens cannot be reached. A line that you edit will wait here until it is back.";
    if (this.isReconnecting) return "Reconnecting…";
    return this.failureCount ? "Not saved yet: waiting for MPAA Lens to answer." : "";
  }

  // A warning appears only once it has lasted STATUS_DELAY_MS.
  renderStatus() {
    const warning = this.getWarning(), now = Date.now();
    this.warningTime = warning ? (this.warningTime ?? now + STATUS_DELAY_MS) : null;
    clearTimeout(this.statusTimer);
    if (warning && now < this.warningTime) this.statusTimer = setTimeout(() => this.renderStatus(), this.warningTime - now);
    const text = (warning && now >= this.warningTime ? warning : this.confirmation) ?? "";
    if (this.status.textContent !== text) this.status.textContent = text;
    this.status.hidden = !text;
    this.status.ariaBusy = Boolean(this.isSyncing || this.needsRerun || this.isAwaitingRun || this.pendingEdits.length);
    document.body.classList.toggle("lens-reconnecting", Boolean(this.isReconnecting));
  }
}

export default function ({ data, setStateValue }) {
  const isNew = !window.lensWorkspaceSync;
  const sync = (window.lensWorkspaceSync ??= new WorkspaceSync());
  sync.setStateValue = setStateValue;
  if (isNew) sync.start(data.path);
}
