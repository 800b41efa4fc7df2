export const Switch = ({ label, on, onChange }: { label: string; on: boolean; onChange(on: boolean): void }) => (
  <label class="row">
    <span class="grow">{label}</span>
    <input type="checkbox" role="switch" aria-checked={on} checked={on} onChange={() => onChange(!on)} />
  </label>
);
